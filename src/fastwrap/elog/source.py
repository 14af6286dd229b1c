"""Places in a wrapper's text, and mistakes that point at them."""

from fastwrap.base.errors import WrapperError

_EXCERPT_WIDTH = 100
_ASCII_LOWER = {code: code + 32 for code in range(65, 91)}


class Word(str):
    """A piece of a wrapper that knows where it stood. It compares as plain text."""

    at: int

    def __new__(cls, text: str, at: int = -1) -> "Word":
        word = super().__new__(cls, text)
        word.at = at
        return word


def place_of(text: str) -> int:
    return text.at if isinstance(text, Word) else -1


def within(word: str, offset: int, text: str = "") -> Word:
    """`text`, placed `offset` characters into `word`."""
    return Word(text, place_of(word) + offset if place_of(word) >= 0 else -1)


def fold(name: str) -> Word:
    """HTML ignores the case of ASCII letters only."""
    return within(name, 0, name.translate(_ASCII_LOWER))


class Mistake(Exception):  # noqa: N818
    """A fault in a program, before the text that it came from is at hand."""

    def __init__(self, message: str, where: str = ""):
        super().__init__(message)
        self.at = place_of(where)

    def located(self, text: str, file: str) -> WrapperError:
        if self.at < 0:
            return WrapperError(f"{file}: {self}", file, reason=str(self))
        line_start = text.rfind("\n", 0, self.at) + 1
        line, column = text.count("\n", 0, self.at) + 1, self.at - line_start + 1
        skipped = max(0, column - _EXCERPT_WIDTH)
        shown = text[line_start + skipped :].partition("\n")[0][: _EXCERPT_WIDTH + 20]
        excerpt = "".join(c if c.isprintable() else " " for c in shown).rstrip()
        caret = " " * (column - 1 - skipped) + "^"
        return WrapperError(f"{file}:{line}:{column}: {self}\n  {excerpt}\n  {caret}", file, line, column, str(self))
