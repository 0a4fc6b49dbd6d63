"""Run a simulated study through the command line, from `init` to `verify`, twice in one folder.

    python tests/whole_study.py [--python INTERPRETER] [--once] [--folder FOLDER]

It needs only the standard library, so it checks an installed secondpass on any system. Output is
redirected and the names are not Latin. The second round also works while files are held open, which
on Windows keeps them from being replaced.
"""

import argparse
import csv
import io
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

STUDY, RATER, CATEGORY = "评分 研究", "评分员甲", "动作"
ITEMS = [f"片段{number}" for number in range(1, 7)]
PROTOCOL = f"""name: {STUDY}
seed: 7
design: retest
rubric:
  scale: [1, 2, 3, 4, 5]
  categories:
    {CATEGORY}: {{}}
"""
NOTE = "第一行\n第二行"
REASON = "误录: 100%% sure, $$ and $PATH"
PASSES = {1: [1, 1, 2, 2, 5, 5], 2: [1, 2, 1, 5, 2, 4]}
# Quadratic weighted kappa is 1 - observed / expected, of the mean squared difference. Each round
# corrects one score of the second pass, which is then:
#   1 2 1 5 2 5, with observed 20/6 and expected 10 + 10 - 2 (8/3) (8/3) = 52/9
#   1 2 1 2 2 5, with observed 11/6 and expected 10 + 13/2 - 2 (8/3) (13/6) = 89/18
FIRST_KAPPA, SECOND_KAPPA = 11 / 26, 56 / 89
ON_WINDOWS = os.name == "nt"


def check(condition, failure):
    if not condition:
        sys.exit(f"FAILED: {failure!a}")


class WholeStudy:
    def __init__(self, python, folder):
        self.python, self.folder, self.study = python, folder, folder / STUDY

    def run(self, *arguments, codes=(0,)):
        """A command's standard output and standard error, which must be UTF-8."""
        print(f"  {arguments[0]}", flush=True)
        # These two settings would hide the encoding that a user's redirected output gets.
        hidden = ("PYTHONIOENCODING", "PYTHONUTF8")
        process = subprocess.run(
            [self.python, "-m", "secondpass", *map(str, arguments)],
            cwd=self.folder,
            env={name: value for name, value in os.environ.items() if name not in hidden},
            input=b"",
            capture_output=True,
        )
        failure = f"{arguments} exited with {process.returncode}: {process.stdout + process.stderr}"
        check(process.returncode in codes, failure)
        return process.stdout.decode(), process.stderr.decode()

    def first_round(self):
        out, _ = self.run("init", STUDY)
        check(STUDY in out, out)
        # As Notepad and Excel save them: with a byte-order mark, and CR LF.
        save(self.study / "study.yaml", PROTOCOL)
        save(self.study / "items.csv", "item,text\n" + "".join(f"{i},文本\n" for i in ITEMS))
        self.freeze_and_ingest(PASSES)
        self.correct(ITEMS[5], 5)
        self.analyze(FIRST_KAPPA)
        self.run("report", STUDY)
        self.query(ITEMS[5], 5)
        self.rebuild_and_verify(FIRST_KAPPA)

    def second_round(self):
        _, err = self.run("init", STUDY, codes=(2,))
        check(f"{STUDY} is a study already" in err, err)
        self.freeze_and_ingest({1: PASSES[1]}, prefix="再次导出")
        database = self.study / "study.duckdb"
        with database.open("rb") as reader:
            before = reader.read()
            err = self.correct(ITEMS[3], 2)
            check(("study.duckdb is open" in err) == ON_WINDOWS, err)
            self.query(ITEMS[3], 2)
        self.analyze(SECOND_KAPPA)
        check(database.read_bytes() != before, "study.duckdb did not catch up")

        with (self.study / "reports" / "dataset.csv").open("rb"):
            _, err = self.run("report", STUDY, codes=(0, 2) if ON_WINDOWS else (0,))
            check(not err or "dataset.csv" in err, err)
        self.run("report", STUDY)
        self.rebuild_and_verify(SECOND_KAPPA)
        self.export_a_page()
        check(not (drafts := list(self.folder.rglob("*.part"))), drafts)

    def freeze_and_ingest(self, passes, prefix="导出"):
        self.run("freeze", STUDY)
        self.run("sheet", STUDY)
        check(len(list(self.study.glob("sheets/*.html"))) == 2, "a sheet is missing")
        for number, scores in passes.items():
            rows = [
                f'{item},{RATER},{CATEGORY},{number},{score},2026-03-0{number} 09:30,"{NOTE}"\n'
                for item, score in zip(ITEMS, scores, strict=True)
            ]
            header = "item,rater,category,pass,score,scored_at,note\n"
            save(self.study / "inbox" / "三月" / f"{prefix}{number}.csv", header + "".join(rows))
        ingested = json.loads(self.run("ingest", STUDY, "--json")[0])
        names = [file["file"] for file in ingested["files"]]
        check(names == [f"inbox/三月/{prefix}{number}.csv" for number in passes], names)
        check(ingested["accepted"] + ingested["duplicate"] == 6 * len(passes), ingested)

    def correct(self, item, score):
        options = ["--correct", item, "--pass", 2, "--score", score, "--reason", REASON]
        out, err = self.run("amend", STUDY, *options)
        check(item in out, out)
        return err

    def analyze(self, kappa):
        check_results(json.loads(self.run("analyze", STUDY, "--json")[0]), kappa)

    def query(self, item, score):
        columns = "rater, score, replace(note, chr(13), ''), scored_at"
        statement = f"SELECT {columns} FROM ratings WHERE item = '{item}' AND pass = 2"
        out, _ = self.run("sql", STUDY, statement, "--csv")
        check("\r" not in out, out)
        _, row = csv.reader(io.StringIO(out))
        check(row[:3] == [RATER, str(score), NOTE] and row[3].startswith("2026-03-02 09:30"), row)

    def rebuild_and_verify(self, kappa):
        self.run("rebuild", STUDY)
        check(not (self.study / "study.duckdb").stat().st_mode & 0o222, "study.duckdb is writable")
        reports = self.study / "reports"
        check_results(json.loads((reports / "results.json").read_bytes()), kappa)
        check(json.loads(self.run("verify", reports, "--json")[0])["verified"], "not verified")

    def export_a_page(self):
        page = self.folder / "一致性.html"
        inbox = Path(STUDY, "inbox", "三月")
        names = ["导出*.csv"] if ON_WINDOWS else ["导出1.csv", "导出2.csv"]
        command = ("agree", *(inbox / name for name in names), "--html", page.name)
        out, _ = self.run(*command)
        check(CATEGORY in out and CATEGORY in page.read_text(encoding="utf-8"), out)
        if ON_WINDOWS:
            with page.open("rb") as reader:
                before = reader.read()
                _, err = self.run(*command, "--title", "新", codes=(2,))
                check(page.name in err and page.read_bytes() == before, err)


def check_results(results, kappa):
    (category,) = results["categories"]
    check(math.isclose(category["weighted_kappa"]["value"], kappa), category["weighted_kappa"])
    check(results["amendments"][-1]["reason"] == REASON, results["amendments"])


def save(path, text):
    """Write a file that is a minute old, so that nothing waits to see whether it is growing."""
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    os.utime(path, (time.time() - 60,) * 2)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--python", default=sys.executable, help="one that has secondpass")
    parser.add_argument("--once", action="store_true", help="stop after the first round")
    parser.add_argument("--folder", type=Path, help="keep the study in this empty folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        study = WholeStudy(options.python, (options.folder or Path(temporary)).resolve())
        print("First round")
        study.first_round()
        if not options.once:
            print("Second round")
            study.second_round()
    print(f"Passed on {sys.platform}.")


if __name__ == "__main__":
    main()
