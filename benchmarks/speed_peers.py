"""The peers that speed.py times secondpass against.

Run as a script, it computes κw from a ratings CSV with pandas and scikit-learn.
"""

import json
import sys

import pandas as pd
from sklearn.metrics import cohen_kappa_score


def scikit_learn_kappas(path):
    """κw for each category, and for each scorer and category. No validation, no intervals."""

    def kappa(rows):
        return cohen_kappa_score(rows["a"], rows["b"], labels=range(1, 6), weights="quadratic")

    ratings = pd.read_csv(path)
    is_second = ratings.groupby(["item", "category"]).cumcount() == 1
    pairs = ratings[~is_second].merge(
        ratings[is_second], on=["item", "category"], suffixes=("", "_b")
    )
    pairs = pairs.rename(columns={"score": "a", "score_b": "b"})
    swapped = pairs.rename(columns={"rater": "rater_b", "rater_b": "rater", "a": "b", "b": "a"})
    by_scorer = pd.concat([pairs, swapped]).groupby(["rater", "category"])
    return pairs.groupby("category").apply(kappa), by_scorer.apply(kappa)


def write_rsmeval_inputs(ratings, folder, *, machine, people, scale):
    """Write the scores in RSMTool's layout, and return the path of its configuration file."""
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
    print(*scikit_learn_kappas(sys.argv[1]), sep="\n")
