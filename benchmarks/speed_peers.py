"""What people do without secondpass. As a script, the usual way to κw from a ratings CSV."""

import json
import sys

import pandas as pd


def kappas_by_hand(path):
    """κw for each category, and for each scorer and category. No validation, no intervals."""
    from sklearn.metrics import cohen_kappa_score

    def kappa(rows):
        return cohen_kappa_score(rows["a"], rows["b"], labels=range(1, 6), weights="quadratic")

    ratings = pd.read_csv(path)
    second = ratings.groupby(["item", "category"]).cumcount() == 1
    pairs = ratings[~second].merge(ratings[second], on=["item", "category"], suffixes=("", "_b"))
    pairs = pairs.rename(columns={"score": "a", "score_b": "b"})
    swapped = pairs.rename(columns={"rater": "rater_b", "rater_b": "rater", "a": "b", "b": "a"})
    by_scorer = pd.concat([pairs, swapped]).groupby(["rater", "category"])
    return pairs.groupby("category").apply(kappa), by_scorer.apply(kappa)


def rsmeval_configuration(ratings, folder, *, machine, people, scale):
    """The same scores, laid out for RSMTool."""
    wide = ratings.pivot(index="item", columns="rater", values="score")
    wide.rename(columns={machine: "machine"}).to_csv(folder / "wide.csv")
    configuration = {
        "experiment_id": "peer",
        "predictions_file": "wide.csv",
        "id_column": "item",
        "system_score_column": "machine",
        "human_score_column": people[0],
        "second_human_score_column": people[1],
        "trim_min": scale[0],
        "trim_max": scale[-1],
    }
    (folder / "rsmeval.json").write_text(json.dumps(configuration))
    return folder / "rsmeval.json"


if __name__ == "__main__":
    print(*kappas_by_hand(sys.argv[1]), sep="\n")
