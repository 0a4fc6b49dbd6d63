"""`python -m secondpass`."""

from secondpass.cli import main

main()
