"""Find out whether a scoring rubric gives the same score twice."""
