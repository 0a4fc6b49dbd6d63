"""What is decided before scoring: study.yaml, the seeded draws, the manifest and its log."""
