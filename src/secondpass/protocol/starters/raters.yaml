# raters: [first, second, third]  # each must score every item; without it, any two will do
# machines: {names: [judge-v2]}   # judged against the people; also group and held_out

sample:
  # size: 28                      # without it, every row of items.csv
  # mix: [generator, quality]     # columns of items.csv to balance
  holdout: 0.35                   # kept unseen, to test rewritten anchors on

targets:
  weighted_kappa: 0.6             # for two raters: a category under it is flagged
  alpha: 0.667                    # for more
# by: [generator]                 # also give figures for each level of these columns
