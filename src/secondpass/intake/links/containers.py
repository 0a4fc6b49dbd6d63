"""The files that share links arrive in: a link a line, a table, or JSON."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise
from typing import Any

import pandas as pd

from secondpass.errors import counted, some_of
from secondpass.intake import names
from secondpass.intake.batch import IntakeRules, Raw
from secondpass.intake.headers import role_of
from secondpass.intake.links import tree
from secondpass.intake.links.address import carries_payload, open_link
from secondpass.intake.links.collect import Collector
from secondpass.intake.links.datasets import Place, is_record, pass_key, records
from secondpass.intake.links.faults import LinkError
from secondpass.intake.links.payloads import known_item, leads_to_scores
from secondpass.intake.links.scores import candidates
from secondpass.protocol.blind_ids import is_blind

_LINK_START = re.compile(r"(?:^|(?<=[\s,;|<(\[\"'“‘*_`]))[a-z]{3,12}://", re.IGNORECASE)
_REMNANT = re.compile(r"(?=\D*\d)[\w+/=%-]{40}")
_SAMPLE = 50


def looks_like_link(text: str) -> bool:
    """Whether `text` holds a share link, whole or damaged. An address of a video is none."""
    return any(map(carries_payload, split_line(text.strip())[1]))


def from_lines(text: str, name: str, rules: IntakeRules) -> Raw:
    """A link a line. The pass comes from the link, its line, a heading or the file's name."""
    collector = Collector(name, rules)
    lines = list(_rejoined(text))
    stem = names.parts(name)[0]
    named = stem if len(lines) == 1 and known_item(stem, rules) else ""
    heading, prose = "", []
    for row, line in lines:
        label, links = split_line(line)
        number, rest = pass_key(label)
        if not links and number and rest in ("", *tree.LINKS, *tree.SCORES):
            heading = number
        elif not links:
            prose.append(row)
        words = [label.strip(" \t:,;|<([\"'*-"), *re.findall(r"[\w.-]+", label)]
        item = next((word for word in words if _names_item(word, rules)), named)
        for link in links:
            collector.add(Place(row, item=item, pass_=number or heading), link)
    if prose:
        lines_ = f"{counted(len(prose), 'line')} with no link"
        collector.notes.append(f"Passed over {lines_} (row {some_of(prose)}).")
    return collector.raw()


def _names_item(word: str, rules: IntakeRules) -> bool:
    """A bare number before a link counts the lines as often as it names an item."""
    return not word.rstrip(".").isdigit() and known_item(word, rules) is not None


def split_line(line: str) -> tuple[str, list[str]]:
    """What stands before the first link on a line, and the links."""
    starts = [start.start() for start in _LINK_START.finditer(line)]
    if starts:
        links = [line[start:end] for start, end in pairwise([*starts, len(line)])]
        return line[: starts[0]], [link for link in links if carries_payload(link)] or links[:1]
    if carries_payload(line):
        return "", [line]
    last = line.rsplit(maxsplit=1)[-1] if line else ""
    found = _REMNANT.match(last) or carries_payload(last)
    return (line[: -len(last)], [last]) if found else (line, [])


def _rejoined(text: str) -> Iterator[tuple[int, str]]:
    """The lines that hold something, a link that a mail program broke over several made whole."""
    lines = [line.strip() for line in re.split(r"\r\n|\r|\n", text)]
    row = 0
    while row < len(lines):
        end = row + 1
        if _LINK_START.search(lines[row]):
            while end < min(len(lines), row + _SAMPLE) and _continues(lines[end]):
                end += 1
        if end > row + 1 and (_opens(lines[row]) or not _opens("".join(lines[row:end]))):
            end = row + 1
        if lines[row].strip(",;\t "):
            yield row + 1, "".join(lines[row:end])
        row = end


def _continues(line: str) -> bool:
    return len(line.split()) == 1 and not _LINK_START.search(line)


def _opens(line: str) -> bool:
    try:
        open_link(split_line(line)[1][-1])
    except LinkError:
        return False
    return True


def from_table(table: pd.DataFrame, name: str, rules: IntakeRules) -> Raw | None:
    """`item,pass1,pass2` or `item,pass,link`. The frame has the headers as its columns."""
    headers = [str(header) for header in table.columns]
    roles = _roles(headers, rules)
    columns = [n for n in range(len(headers)) if _holds_links(table.iloc[:, n], headers[n], rules)]
    if not columns or roles.get("score", columns[0]) not in columns:
        return None
    # A pass whose links are all broken must be rejected, not overlooked.
    columns += [n for n, header in enumerate(headers) if n not in columns and _names_links(header)]
    collector = Collector(name, rules)
    dated = (re.sub(r"(?i)^date[ _]?(?=\d$)", "date pass ", header) for header in headers)
    dates = {
        number: n
        for n, (number, rest) in enumerate(map(pass_key, dated))
        if rest in tree.USUAL["scored_at"]
    }
    passes = {n: pass_key(headers[n])[0] for n in sorted(columns)}
    raters = _raters({n: headers[n] for n in passes}, rules)
    if len(set(passes.values())) > 1:
        # One date cannot be that of two passes.
        roles.pop("scored_at", None)
    read = {*roles.values(), *passes, *dates.values()}
    if unread := [title for n, title in enumerate(headers) if n not in read]:
        quoted = (f'"{title:.40}"' for title in unread)
        collector.notes.append(f"Columns not read: {some_of(quoted, 5)}.")
    collector.columns = {
        "roles": {role: headers[n] for role, n in roles.items() if n not in passes},
        "links": [_link_column(headers, n, passes[n], raters, dates) for n in passes],
        "unread": unread,
    }
    for row, *cells in table.astype("str").fillna("").itertuples(name=None):
        said = {role: tree.text_of(cells[n]) for role, n in roles.items() if n not in passes}
        of_row = said.pop("pass", "")
        for n, number in passes.items():
            if (cell := cells[n].strip()) not in ("", "-", headers[n]):
                own = {"scored_at": cells[dates[number]]} if number in dates else {}
                own |= {"rater": raters[n]} if n in raters else {}
                place = Place(int(row), headers[n][:60], pass_=number or of_row, **said | own)
                collector.add(place, cell)
    return collector.raw()


def _link_column(
    headers: list[str], place: int, number: str, raters: dict[int, str], dates: dict[str, int]
) -> dict[str, Any]:
    """For the mapping: a column of links, what its header gives, and the column that dates it."""
    beside = {"scored_at": headers[dates[number]]} if number in dates else None
    fields = {
        "column": headers[place],
        "pass": number,
        "rater": raters.get(place),
        "beside": beside,
    }
    return {name: value for name, value in fields.items() if value}


def _raters(titles: dict[int, str], rules: IntakeRules) -> dict[int, str]:
    """The columns of links that are headed by a rater, as in `item,ana,bo` or `Ana pass 1`."""
    rests = {n: names.without_pass(title) for n, title in titles.items()}
    if rules.raters is not None:
        known = set(map(names.fold, rules.raters))
        return {n: rest for n, rest in rests.items() if names.fold(rest) in known}
    plain = all(rest and not re.search("(?i)link|url|share", rest) for rest in rests.values())
    return rests if plain and len(set(rests.values())) > 1 else {}


def _roles(titles: list[str], rules: IntakeRules) -> dict[str, int]:
    """The column that best names each thing a row can say of its links, and any of scores."""
    found = [(role, n) for n, title in enumerate(titles) if (role := role_of(title))]
    roles = {role: n for (role, _), n in sorted(found, key=lambda e: (e[0][1], e[1]), reverse=True)}
    folded = [names.fold(title) for title in titles]
    for named, title in rules.settings.columns.items():
        roles |= {named: folded.index(names.fold(title))} if names.fold(title) in folded else {}
    return {role: n for role, n in roles.items() if role in (*tree.USUAL, "version", "score")}


def _holds_links(column: pd.Series, header: str, rules: IntakeRules) -> bool:
    """The address of a clip can look like a link, so under another header one must give scores."""
    cells = column.head(20 * _SAMPLE).dropna().astype("str")
    links = list(filter(looks_like_link, cells[cells.str.len() >= 20].head(_SAMPLE)))
    if not links or pass_key(header)[0] or re.search("link|share", names.fold(header)):
        return bool(links)
    return any(_gives_scores(link, rules) for link in links)


def _gives_scores(link: str, rules: IntakeRules) -> bool:
    try:
        return bool(candidates(open_link(link).document, rules.rubric)) or any(
            rules.settings.links.model_dump().values()
        )
    except LinkError:
        return False


def _names_links(header: str) -> bool:
    number, rest = pass_key(header)
    return bool(number) and rest in ("", *tree.LINKS)


def from_json(document: Any, name: str, rules: IntakeRules) -> Raw | None:
    """A dataset of links or inline scores, or payloads as plain JSON. Rows count the scorings."""
    if not is_dataset(document, rules):
        return None
    collector = Collector(name, rules)
    for row, (place, content) in enumerate(records(document, Place(), rules), start=1):
        collector.add(replace(place, row=row), content)
    return collector.raw(_excluded(document, collector))


def is_dataset(document: Any, rules: IntakeRules) -> bool:
    """Records with no link, no pass around them and no mark of ours are a table's rows."""
    marked = isinstance(document, dict) and "excludefromheadline" in map(names.fold, document)
    mapped = bool(rules.settings.links.scores or rules.settings.links.categories)
    sample = islice(records(document, Place(), rules), _SAMPLE)
    return any(_is_scoring(*each, rules, marked=marked, mapped=mapped) for each in sample)


def _is_scoring(
    place: Place, content: Any, rules: IntakeRules, *, marked: bool, mapped: bool
) -> bool:
    if isinstance(content, str):
        return carries_payload(content)
    if not isinstance(content, dict):
        return bool(place.pass_ and place.item)
    if mapped and leads_to_scores(content, rules.settings.links):
        return True
    has_item = bool(place.item) or any(names.fold(key) in tree.USUAL["item"] for key in content)
    by_pass = any(pass_key(key)[0] or key == "passes" for key in place.column.split("."))
    ours = "study" in content or "times" in content or is_blind(tree.text_of(content.get("item")))
    return has_item and (by_pass or ((marked or ours) and is_record(content, IntakeRules())))


def _excluded(document: Any, collector: Collector) -> tuple[str, ...]:
    rubric = collector.rules.rubric
    categories: dict[str, None] = {}
    for path, name in _marked(document, ()):
        if category := names.category_of(name, rubric) if rubric else name:
            categories[category] = None
        elif rubric:
            remedy = "Only whole categories can be left out of the headline. Correct the name."
            collector.reject(
                Place(column=tree.dotted(path)), LinkError(rubric.unknown(name), remedy)
            )
    return tuple(categories)


def _marked(node: Any, path: tree.Path) -> Iterator[tuple[tree.Path, str]]:
    """Names under `excludeFromHeadline`, and those of objects that set it to true."""
    if isinstance(node, list):
        for position, each in enumerate(node):
            yield from _marked(each, (*path, str(position)))
    for key, value in node.items() if isinstance(node, dict) else ():
        if names.fold(key) != "excludefromheadline":
            yield from _marked(value, (*path, key))
            continue
        if tree.text_of(value) in ("true", "false"):
            own = (tree.text_of(node.get(each)) for each in ("id", "key", "name", "label"))
            listed = (
                [next(filter(None, own), "".join(path[-1:]))]
                if tree.text_of(value) == "true"
                else []
            )
        elif isinstance(value, dict):
            listed = [name for name, on in value.items() if tree.text_of(on) in ("true", "1")]
        else:
            listed = value if isinstance(value, list) else tree.text_of(value).split(",")
        for each in filter(None, listed):
            name = each.get("id") or each.get("name") if isinstance(each, dict) else each
            yield (*path, key), tree.text_of(name)
