"""Agreement coefficients: counts in, typed estimates out."""
