"""What is known while one file is being read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from secondpass.intake import names
from secondpass.intake.batch import Expected
from secondpass.protocol.inputs import InputSettings, spelled
from secondpass.protocol.scale import Scale


@dataclass(frozen=True)
class Reading:
    """`clues` are the names that may give a pass, version, category or rater, the nearest first.

    Where there is no rubric, `scale` and `codes` are those given beside the files, and `several`
    says that this table is not the only one. `keep` lists columns about the items, to carry along.
    """

    name: str
    expected: Expected
    clues: Sequence[str] = ()
    several: bool = False
    scale: Scale | None = None
    codes: Sequence[str] = ()
    keep: Sequence[str] = ()

    @property
    def settings(self) -> InputSettings:
        return self.expected.settings

    def setting(self, key: str, value: str) -> str:
        return spelled(key, value, study=self.expected.study)

    @cached_property
    def scales(self) -> list[Scale]:
        if rubric := self.expected.rubric:
            return list(dict.fromkeys(map(rubric.scale_of, rubric.categories)))
        return [self.scale] if self.scale else []

    @cached_property
    def code_names(self) -> dict[str, str]:
        rubric = self.expected.rubric
        return {names.loose(code): code for code in (rubric.codes if rubric else self.codes)}

    @cached_property
    def raters(self) -> list[str]:
        """Those known by name, machines included."""
        return list(dict.fromkeys([*(self.expected.raters or ()), *self.expected.machines]))

    @cached_property
    def items(self) -> list[str] | None:
        """The items of every version, or None if any item may come."""
        lists = list((self.expected.items or {}).values())
        if not lists or any(each is None for each in lists):
            return None
        return [item for each in lists if each is not None for item in each]

    def category_named(self, text: str) -> str | None:
        rubric = self.expected.rubric
        return names.category_of(text, rubric) if rubric else None

    def is_rater(self, text: str) -> bool:
        return self.settings.aliases.get(text, text).casefold() in self._raters_by_case

    def is_machine(self, text: str) -> bool:
        name = self.settings.aliases.get(text, text)
        exact = name if name in self.raters else self._raters_by_case.get(name.casefold())
        return exact in self.expected.machines

    def is_item(self, text: str) -> bool:
        return self.settings.aliases.get(text, text).casefold() in self._items_by_case

    @cached_property
    def _raters_by_case(self) -> dict[str, str]:
        return {rater.casefold(): rater for rater in self.raters}

    @cached_property
    def _items_by_case(self) -> set[str]:
        return {item.casefold() for item in self.items or ()}
