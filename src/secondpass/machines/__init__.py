"""Whether a machine scorer, such as an LLM judge, is as good as a second person."""
