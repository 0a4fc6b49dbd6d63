"""The command that needs no study."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from secondpass.cli.common import JsonOption, StrictOption, complain, show, working
from secondpass.errors import InputError
from secondpass.files import check_destination, write

app = typer.Typer()
_SCORES, _COMPARED, _TARGETS, _MACHINES = "Reading scores", "What to compare", "Targets", "Machines"
Many = list[str] | None


def _option(flag: str, metavar: str | None, panel: str | None, text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel=panel, show_default=False)


# fmt: off
@app.command(rich_help_panel="Scores that you already have")
def agree(
    files: Annotated[list[Path], typer.Argument(
        help="CSV, Excel, JSON, Parquet or share links; or folders of them.", show_default=False)],
    scale: Annotated[Many, _option("--scale", "LEVELS", _SCORES,
        "From low to high: `1,2,3,4,5`, `poor,fair,good`, or `0..1` if continuous. Repeat as "
        "`CATEGORY=LEVELS` for a category with its own. Left out, it is inferred.")] = None,
    level: Annotated[Literal["nominal", "ordinal", "interval", "ratio"] | None, _option(
        "--level", "LEVEL", _SCORES, "nominal, ordinal (the default), interval or ratio.")] = None,
    code: Annotated[Many, _option("--code", "CODE", _SCORES,
        "An entry that is not a score, such as off_task. Repeatable.")] = None,
    column: Annotated[Many, _option("--column", "ROLE=HEADER", _SCORES,
        "The column that holds the item, rater, category, score or pass. Repeatable.")] = None,
    inputs: Annotated[Many, _option("--input", "KEY=VALUE", _SCORES,
        "Any key of a protocol's `input` section. Repeatable.")] = None,
    skip_rejected: Annotated[bool, _option("--skip-rejected", None, _SCORES,
        "Go on without the rows that cannot be read.")] = False,
    retest: Annotated[bool, _option("--retest", None, _COMPARED,
        "Compare each rater's two passes, instead of raters with each other.")] = False,
    rater: Annotated[Many, _option("--rater", "NAME", _COMPARED,
        "Use only this person's scores. Repeatable.")] = None,
    version: Annotated[int | None, _option("--anchors-version", "N", _COMPARED,
        "The version of the anchors, where the scores have several.")] = None,
    items: Annotated[Path | None, _option("--items", "FILE", _COMPARED,
        "A table with a row for each item.")] = None,
    by: Annotated[Many, _option("--by", "COLUMN", _COMPARED,
        "Also give figures by this column; `task+model` crosses two. Repeatable.")] = None,
    target: Annotated[Many, _option("--target", "KAPPA", _TARGETS,
        "By default 0.6 for weighted kappa and 0.667 for alpha. Repeat as `exact=0.7`, or with "
        "adjacent, decision or near_line.")] = None,
    pass_mark: Annotated[str | None, _option("--pass-mark", "SCORE", _TARGETS,
        "The lowest score that passes.")] = None,
    exclude: Annotated[Many, _option("--exclude", "CATEGORY", _TARGETS,
        "Show this category apart, and leave it out of the answer. Repeatable.")] = None,
    interval: Annotated[Literal["smoothed", "percentile"], _option("--interval", "KIND", _TARGETS,
        "smoothed (the default), or percentile to compare with other tools.")] = "smoothed",
    seed: Annotated[int, _option("--seed", "N", _TARGETS, "For resampling; 0 by default.")] = 0,
    machine: Annotated[Many, _option("--machine", "NAME", _MACHINES,
        "A rater that is a machine, to judge against the people. Repeatable.")] = None,
    metric: Annotated[Many, _option("--metric", "NAME", _MACHINES,
        "A machine that scores on a scale of its own. Repeatable.")] = None,
    group: Annotated[str | None, _option("--group", "COLUMN", _MACHINES,
        "The groups that a machine must serve alike; by default the first `--by`.")] = None,
    held_out: Annotated[str | None, _option("--held-out", "COLUMN", _MACHINES,
        "Marks the items that the machines were not trained on.")] = None,
    html: Annotated[Path | None, _option("--html", "FILE", None, "Write the report here.")] = None,
    title: Annotated[str | None, _option("--title", "TEXT", None, "The report's title.")] = None,
    strict: StrictOption = False,
    as_json: JsonOption = False,
) -> None:
    # fmt: on
    """Measure agreement in scores that you have. The results are exploratory."""
    from secondpass.agreement.commands import agree
    from secondpass.protocol.inputs import InputSettings

    if html:
        check_destination(html)
    scales, targets = _keyed("--scale", scale), _keyed("--target", target)
    if headline := targets.pop("", None):
        targets = {"weighted_kappa": headline, "alpha": headline} | targets
    with working():
        result = agree(
            files,
            scale=scales.pop("", None),
            scales=scales,
            level=level,
            codes=[part.strip() for each in code or () for part in each.split(",")],
            retest=retest,
            raters=rater or (),
            version=version,
            items=items,
            by=by or (),
            target=targets,
            pass_mark=pass_mark,
            exclude=exclude or (),
            machines=machine or (),
            metrics=metric or (),
            group=group,
            held_out=held_out,
            input=InputSettings.from_flags(inputs or (), column or ()),
            skip_rejected=skip_rejected,
            interval=interval,
            seed=seed,
            name=title,
        )
        if html:
            write(html, result.to_html())
    show(result, as_json)
    if html:
        (complain if as_json else print)(f"\nReport: {html}")
    if strict and result.falls_short:
        raise typer.Exit(1)


def _keyed(flag: str, given: Many) -> dict[str, str]:
    """Each `KEY=VALUE`, with a bare value under the empty key."""
    keyed: dict[str, str] = {}
    for entry in given or ():
        key, _, value = entry.partition("=")
        # Levels such as `<5,>=5` hold an equals sign of their own.
        bare = "=" not in entry or "," in key or key.endswith(("<", ">"))
        key, value = ("", entry) if bare else (key.strip(), value)
        if keyed.setdefault(key, value) != value:
            raise InputError(f"{flag} is given twice{f' for {key}' if key else ''}. Keep one.")
    return keyed
