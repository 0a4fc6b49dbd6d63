from support.studies import answer, cli, csv_text, drop, make_study, sql_rows


def test_text_stays_text_in_sql_and_the_terminal(tmp_path):
    ids = ["x'); DROP TABLE stored.scores; --", "[bold red]a[/]", "007", "7"]
    study = make_study(tmp_path / "it's here", items=csv_text("item", ([f'"{i}"'] for i in ids)))
    drop(study, "a.csv", csv_text("item,pass,score", ((f'"{i}"', 1, 2) for i in ids)))
    answer("ingest", study)
    assert sql_rows(study, 'SELECT item FROM ratings ORDER BY "row"') == [(i,) for i in ids]
    assert "[bold red]a[/]" in cli("sql", study, "SELECT item FROM ratings").out


def test_sql_cannot_change_the_study(tmp_path):
    refused = cli("sql", make_study(tmp_path), "DELETE FROM stored.scores")
    assert (refused.code, "read-only" in refused.err) == (2, True)


def test_sql_gives_lists_and_repeated_names(tmp_path):
    study, query = make_study(tmp_path), "SELECT 1 AS a, 2 AS a, ['x'] AS b"
    assert answer("sql", study, query)["rows"] == [{"a": 1, "a_1": 2, "b": ["x"]}]
    assert cli("sql", study, query, "--csv").out == '"a","a_1","b"\n1,2,"[""x""]"\n'


def test_the_items_view_follows_a_windows_list_as_it_grows_and_changes(tmp_path):
    study = make_study(tmp_path, design="window", items="item,topic\nb,x\n")
    for listed in (["b,x", "a,y"], ["b,z", "a,y", "c,y"], ["b,z", "a,y", "c,y", "d,"]):
        (study / "items.csv").write_text("\n".join(["item,topic", *listed]))
        answer("ingest", study)
        assert sql_rows(study, "SELECT item || ',' || topic FROM items") == [
            (row,) for row in listed
        ]


def test_pairs_are_two_peoples_first_passes(tmp_path):
    study = make_study(tmp_path, design="raters", machines={"names": ["bot"]})
    scores = [("B", 1, 1), ("B", 2, 2), ("A", 2, 3), ("A", 3, 4), ("bot", 1, 5)]
    drop(study, "a.csv", csv_text("item,rater,pass,score", (("c01", *row) for row in scores)))
    answer("ingest", study)
    assert sql_rows(study, "FROM pairs") == [("c01", "motion", 1, "A", 2, 3, "B", 1, 1, 2)]
