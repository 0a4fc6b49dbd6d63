"""Undoes lz-string's `compressToEncodedURIComponent` and `compressToBase64`.

The format is LZW over UTF-16 code units. Each character of the text holds six bits, highest first,
and each number is written lowest bit first. Codes 0 and 1 announce a new unit of 8 or 16 bits,
code 2 ends the stream, and any other names an earlier phrase.
"""

from string import ascii_lowercase, ascii_uppercase, digits

_ALPHABET = ascii_uppercase + ascii_lowercase + digits + "+-"
_BITS = {letter: f"{place:06b}" for place, letter in enumerate(_ALPHABET)} | {"/": "111111"}
_END = 2
_MOST_PADDING = 6


class _Bits:
    def __init__(self, text: str) -> None:
        if not set(text) <= _BITS.keys():
            raise ValueError("not lz-string's alphabet")
        self._bits = "".join(_BITS[letter] for letter in text)
        self._place = 0

    def take(self, width: int) -> int:
        bits = self._bits[self._place : self._place + width]
        if len(bits) < width:
            raise ValueError("the stream stops before its end mark")
        self._place += width
        return int(bits[::-1], 2)

    def only_padding_is_left(self) -> bool:
        rest = self._bits[self._place :]
        return len(rest) <= _MOST_PADDING and "1" not in rest


def decompress(text: str, *, most: int) -> str:
    """The original text. Raises ValueError if it is damaged, OverflowError past `most` units."""
    bits = _Bits(text.rstrip("=$"))
    phrases = ["", "", ""]
    written: list[str] = []
    previous, size = "", 0
    # The writer is one phrase ahead of the reader, so the widest code is len(phrases).
    while (code := bits.take(len(phrases).bit_length())) != _END:
        if code < _END:
            phrases.append(phrase := chr(bits.take(16 if code else 8)))
        elif code < len(phrases):
            phrase = phrases[code]
        elif code == len(phrases) and previous:
            phrase = previous + previous[0]
        else:
            raise ValueError("a code names no phrase")
        if previous:
            phrases.append(previous + phrase[0])
        if (size := size + len(phrase)) > most:
            raise OverflowError
        written.append(previous := phrase)
    if not bits.only_padding_is_left():
        raise ValueError("data follows the end mark")
    return "".join(written).encode("utf-16-le", "surrogatepass").decode("utf-16-le")
