"""What is known while one file is being read."""

from collections.abc import Collection, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from secondpass.intake import names
from secondpass.intake.batch import IntakeRules
from secondpass.protocol.inputs import InputSettings, setting_advice
from secondpass.protocol.scale import Scale
from secondpass.ratings import UNNAMED


@dataclass(frozen=True)
class Reading:
    """`clues` are the names that may give a pass, version, category or rater, the nearest first.

    Where there is no rubric, `scale` and `codes` are those given beside the files, and `several`
    says that this table is not the only one. `keep` lists columns about the items, to carry along.
    """

    name: str
    rules: IntakeRules
    clues: Sequence[str] = ()
    several: bool = False
    scale: Scale | None = None
    codes: Sequence[str] = ()
    keep: Sequence[str] = ()

    @property
    def settings(self) -> InputSettings:
        return self.rules.settings

    def setting(self, key: str, value: str) -> str:
        return setting_advice(key, value, study=self.rules.study)

    @cached_property
    def scales(self) -> list[Scale]:
        if rubric := self.rules.rubric:
            return list(dict.fromkeys(map(rubric.scale_of, rubric.categories)))
        return [self.scale] if self.scale else []

    @cached_property
    def code_names(self) -> dict[str, str]:
        rubric = self.rules.rubric
        return {names.loose(code): code for code in (rubric.codes if rubric else self.codes)}

    @cached_property
    def raters(self) -> Set[str]:
        """Those known by name, machines included."""
        people = self.rules.raters or [n for n in self.rules.seen if n != UNNAMED]
        return dict.fromkeys([*people, *self.rules.machines]).keys()

    @property
    def items(self) -> Set[str] | None:
        return self.rules.every_item

    def category_named(self, text: str) -> str | None:
        rubric = self.rules.rubric
        return names.category_of(text, rubric) if rubric else None

    def rater_named(self, text: str) -> str | None:
        """The known rater who is meant, by an alias or whatever the case and spacing."""
        name = self._aliased(text, self.raters if self.rules.raters else self.rules.machines)
        return name if name in self.raters else self._raters_loosely.get(names.person(name))

    def item_named(self, text: str) -> str | None:
        """The expected item that is meant, by an alias, in another case or as a media file."""
        name = self._aliased(text, self.items or ())
        if not self.items or name in self.items:
            return name if self.items else None
        spellings = (name, name.removeprefix("'"), names.without_media(name))
        by_case = self.rules.item_index.by_case
        found = (s if s in self.items else by_case.get(s.casefold()) for s in spellings)
        return next(filter(None, found), None)

    def is_rater(self, text: str) -> bool:
        return self.rater_named(text) is not None

    def is_machine(self, text: str) -> bool:
        return self.rater_named(text) in self.rules.machines

    def is_item(self, text: str) -> bool:
        return self.item_named(text) is not None

    def _aliased(self, text: str, known: Collection[str]) -> str:
        """Aliases serve items and raters alike, so one that would spoil a known id is left out."""
        meant = self.settings.aliases.get(text, text)
        return text if text in known and meant not in known else meant

    @cached_property
    def _raters_loosely(self) -> dict[str, str | None]:
        return names.by_spelling(names.person, self.raters)
