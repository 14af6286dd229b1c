"""A page as tokens."""

from fastwrap._infer import Cut, TokenFlag, Tokens
from fastwrap.base.errors import PageError
from fastwrap.base.limits import DEFAULT_LIMITS, Limits
from fastwrap.engine.page import Page
from fastwrap.engine.passages import Passage

MOST_TOKENS = 1_000_000

# As plain integers, which compare several times faster than members of an enum.
IN_WORD, TOUCHING, SPACE, SEPARATED, EDGE, LINE = map(int, Cut)
BREAK, SEPARATOR, SIGN = int(TokenFlag.LINE_BREAK), int(TokenFlag.SEPARATOR), int(TokenFlag.SIGN)
DIGITS, SPACED = int(TokenFlag.DIGITS), int(TokenFlag.SPACED)

Span = tuple[int, int]  # a first token and a stop


def plain_page(text: str, limits: Limits = DEFAULT_LIMITS) -> Page:
    """A page whose text has each character at the offset that it has in `text`."""
    return Page("<plaintext>" + text.replace("\r\n", " \n").replace("\r", "\n").replace("\0", " "), limits=limits)


class TokenText:
    def __init__(self, page: Page, *, joins_wrapped_lines: bool = False):
        self.page, self.text = page, page.text
        self.passage = Passage(self.text, tuple(page.flat.seams().items()))
        self.tokens = Tokens(page.flat, joins_wrapped_lines, MOST_TOKENS)
        if len(self.tokens) > MOST_TOKENS:
            raise PageError(f"the page has over {MOST_TOKENS:,} words and signs; split it, or use a wrapper")
        self.start, self.end, self.flags, self.cut, self.leaf = self.tokens.columns()
        self.span_of, self.exact_span = self.tokens.span_of, self.tokens.exact_span

    def word(self, token: int) -> str:
        return self.text[self.start[token] : self.end[token]]

    def text_of(self, first: int, stop: int) -> str:
        return self.text[self.start[first] : self.end[stop - 1]]

    def characters(self, first: int, stop: int) -> Span:
        return self.start[first], self.end[stop - 1]
