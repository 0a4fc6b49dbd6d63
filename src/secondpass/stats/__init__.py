"""Agreement coefficients: counts in, typed estimates out.

| Module | Holds |
|---|---|
| `tables` | count tables, and figures for any stack of them, without intervals |
| `pairs` | `pair_agreement` for one table; `table_kappa`; `kappa_intervals` for many |
| `panel`, `pooled` | `panel_agreement` from long `Scores`; `pooled_pairs`, `pooled_panels` |
| `pairwise`, `machine` | weighted kappa among many raters; a machine against people |
| `resample`, `moments` | `resample_items` for any statistic; paired and continuous kappas |
| `draws`, `estimate` | the `Resampling` options; `Estimate` and `from_draws` |
| `verdict`, `shares` | `judge` and `band`; `share` and `wilson` |
| `cusum`, `trend`, `screening` | the live window: stopping, drift, and many cells at once |
| `simulate` | simulated scorers of a known reliability |
"""

from secondpass.stats.coefficients import (
    cohen_kappa,
    fleiss_kappa,
    gwet_ac,
    icc,
    krippendorff_alpha,
    weighted_kappa,
)
from secondpass.stats.estimate import Estimate

__all__ = [
    "Estimate",
    "cohen_kappa",
    "fleiss_kappa",
    "gwet_ac",
    "icc",
    "krippendorff_alpha",
    "weighted_kappa",
]
