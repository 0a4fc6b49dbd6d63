"""Power analysis: what a study of a given size can decide, found by simulation.

`model` describes how one category is scored, and `simulation` runs many studies of it.
`sample_size` searches for the number of items that an aim takes, and `power` puts these together
as a plan. `wording` has the sentences that `plan`, `freeze` and `rewrite` share.
"""
