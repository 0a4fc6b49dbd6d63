"""The arguments and options that many commands share."""

from pathlib import Path
from typing import Annotated

import typer

StudyArgument = Annotated[Path, typer.Argument(help="The study's folder.", show_default=False)]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document instead.")]
StrictOption = Annotated[
    bool,
    typer.Option(
        "--strict",
        help="Exit with 1 on a flagged or unmeasured category, a stopped scorer or a machine "
        "short of `meets`.",
    ),
]
