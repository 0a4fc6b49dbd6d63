"""What a study of a given size can decide, found by simulation."""
