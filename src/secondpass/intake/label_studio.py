"""Label Studio's JSON export, as a table with a row per rating. A row is a task."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from secondpass.errors import InputError, counted, some_of
from secondpass.intake import cells, headers
from secondpass.intake.documents import table_of_records
from secondpass.intake.reading import Reading
from secondpass.intake.table import Table
from secondpass.ratings import Reject

_SCORES = ("rating", "choices", "number")
_REGION = {"start", "x", "points"}


def is_export(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, dict) and "annotations" in first and "data" in first


def read_export(value: Any, reading: Reading) -> Table:
    try:
        return _table(value if isinstance(value, list) else [value], reading)
    except (AttributeError, KeyError, TypeError):
        raise InputError(
            f"{reading.name} starts as a Label Studio export but does not keep to its shape. "
            "Export it again as JSON."
        ) from None


def _table(tasks: list[Any], reading: Reading) -> Table:
    field = _item_field(tasks, reading)
    records, rows, rejects = [], [], []
    left_out: Counter[str] = Counter()
    for row, task in enumerate(tasks, start=1):
        for annotation, result in _results(task, left_out):
            category, score = result["from_name"], result["value"][result["type"]]
            if isinstance(score, list) and len(score) > 1:
                problem = "several choices were ticked, which is not one score."
                remedy = f"Keep one, or pass over it with {reading.setting('ignore', category)}."
                if not headers.listed(category, reading.settings.ignore):
                    rejects.append(Reject(reading.name, row, category, "", problem, remedy))
            elif headers.listed(category, reading.settings.ignore):
                left_out[f"result of {category}"] += 1
            else:
                rows.append(row)
                records.append(
                    {
                        "item": task["data"].get(field) if field else task["id"],
                        "rater": _rater(annotation.get("completed_by"), reading),
                        "category": category,
                        "score": next(iter(score), "") if isinstance(score, list) else score,
                        "scored_at": annotation.get("created_at"),
                    }
                )
    skipped = some_of(f"{what} ({count:,})" for what, count in left_out.items())
    if not records and not rejects:
        raise InputError(
            f"{reading.name} is a Label Studio export with no ratings or choices. It holds only: "
            f"{skipped or 'tasks without annotations'}. Scores have to come from a Rating, Choices "
            "or Number control."
        )
    notes = [
        f"Read as a Label Studio export of {counted(len(tasks), 'task')}; the item is "
        + (f'the data field "{field}".' if field else "the task's id."),
        *([f"Left out: {skipped}."] if skipped else []),
    ]
    return replace(
        table_of_records(records, rows, reading.name, tuple(rejects)), notes=tuple(notes)
    )


def _results(task: Any, left_out: Counter[str]) -> Iterator[tuple[Any, Any]]:
    left_out += Counter(draft=len(task.get("drafts") or ()))
    left_out += Counter(prediction=len(task.get("predictions") or ()))
    for annotation in task["annotations"]:
        if annotation.get("was_cancelled"):
            left_out["cancelled annotation"] += 1
            continue
        for result in annotation["result"]:
            if result["type"] not in _SCORES:
                left_out[f"{result['type']} result"] += 1
            elif _REGION & result["value"].keys():
                left_out["score of a region"] += 1
            else:
                yield annotation, result


def _item_field(tasks: list[Any], reading: Reading) -> str | None:
    """The field of `data` that names the item. None stands for the task's own id."""
    data = tasks[0]["data"]
    if given := reading.settings.columns.get("item"):
        if found := [field for field in data if headers.listed(field, [given])]:
            return str(found[0])
        if reading.rules.study is None:
            raise InputError(f'{reading.name}: tasks have no "{given}". They have {some_of(data)}.')
    # A field such as `batch: 1` may equal an id too, but it does not tell the tasks apart.
    known = {
        field: len(
            {reading.item_named(cells.text_of(t["data"].get(field))) for t in tasks[:200]} - {None}
        )
        for field in data
    }
    if any(known.values()):
        return str(max(known, key=known.__getitem__))
    return next((field for field in ("item", "item_id", "id") if field in data), None)


def _rater(user: Any, reading: Reading) -> Any:
    """A mail address would end up in published reports, so it is used only on request."""
    if not isinstance(user, dict):
        return user
    email = cells.text_of(user.get("email"))
    asked = reading.settings.columns.get("rater") == "email" or email in reading.settings.aliases
    return email if email and (asked or reading.is_rater(email)) else user.get("id")
