"""Replacing names, ids and mail addresses in free text."""

import re
from collections.abc import Collection, Mapping
from typing import Any

_WORD = re.compile(r"[^\W_]+")
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")


class Redactor:
    """Terms are matched as whole words, whatever their case and whatever joins their words.

    A term of one character is left alone. Mail addresses go too, but for `addresses_kept`; with
    None, all are kept. Line ends become LF, which a checkout on any system can restore.
    """

    def __init__(
        self, replacements: Mapping[str, str], *, addresses_kept: Collection[str] | None
    ) -> None:
        # A lookup by words, since a pattern with an alternative for each id takes too long.
        self._by_words = {
            tuple(word.casefold() for word in _WORD.findall(term)): replacement
            for term, replacement in replacements.items()
            if len(term) > 1
        }
        self._lengths = sorted({len(words) for words in self._by_words} - {0}, reverse=True)
        self._kept = addresses_kept

    def __call__(self, text: str) -> str:
        text = self._replace_terms(text.replace("\r\n", "\n"))
        return _ADDRESS.sub(self._replace_address, text) if "@" in text else text

    def within(self, value: Any) -> Any:
        """A JSON value with all its text redacted. Keys stay."""
        if isinstance(value, Mapping):
            return {key: self.within(child) for key, child in value.items()}
        if isinstance(value, list):
            return [self.within(child) for child in value]
        return self(value) if isinstance(value, str) else value

    def _replace_terms(self, text: str) -> str:
        matches = list(_WORD.finditer(text)) if self._lengths else []
        words = tuple(match[0].casefold() for match in matches)
        pieces, done = [], 0
        for index, match in enumerate(matches):
            runs = (words[index : index + length] for length in self._lengths)
            term = next((run for run in runs if run in self._by_words), None)
            if term and match.start() >= done:
                pieces += [text[done : match.start()], self._by_words[term]]
                done = matches[index + len(term) - 1].end()
        return "".join([*pieces, text[done:]])

    def _replace_address(self, match: re.Match[str]) -> str:
        # In a file's name, the match runs on into the suffix.
        if self._kept is None or any("@" in kept and kept in match[0] for kept in self._kept):
            return match[0]
        return "[address]"
