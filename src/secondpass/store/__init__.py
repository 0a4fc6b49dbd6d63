"""The study's DuckDB database."""
