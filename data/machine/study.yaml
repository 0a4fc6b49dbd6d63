# Simulated: no person and no model gave these scores. See README.md.
name: machine-example
description: Simulated. Can either of two machines stand in for the second reader of short essays?
seed: 20250505
design: raters
raters: [reader-1, reader-2]

rubric:
  scale: [0, 1, 2, 3, 4]
  categories:
    content: {label: Content}
    language: {label: Language Use}

machines:
  names: [judge-v1, judge-v2]
  group: first_language   # a column of items.csv: each group must be served alike
  held_out: is_test       # only these responses count, since the machines were tuned on the rest
  gates:                  # these are the defaults
    kappa_drop: 0.10
    smd: 0.15
    dsm: 0.10
    failure_rate: 0.02
