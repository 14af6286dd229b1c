"""Regular expressions that cut a value out of a longer text, by what stands around it and by its form."""

import re
import unicodedata
from collections.abc import Callable, Iterator

_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d]+|\s+|.")
_NUMBER = r"\d+(?:[.,]\d+)*"
_SEPARATORS = ",;|/"
_MOST_CONTEXT_TOKENS = 8
_MOST_MENTIONS = 3

Priced = tuple[str, float]


def _tokens(text: str) -> list[str]:
    """A mark belongs to its word, as it does for the engine's \\w."""
    tokens: list[str] = []
    for token in _TOKEN.findall(text):
        goes_on = tokens and tokens[-1][0].isalpha() and unicodedata.category(token[0])[0] in "LM"
        tokens.append(tokens.pop() + token if goes_on else token)
    return tokens


def _escaped(token: str) -> str:
    if token.isspace():
        return r"\n" if token == "\n" else r"\s+" if "\n" in token else " +" if len(token) > 1 else " "
    return re.sub(r'[\\.+*?()|\[\]{}^$"]', r"\\\g<0>", token)


def _literal(tokens: list[str]) -> str:
    """Numbers in a context are data, so any number will do."""
    return "".join(r"[\d.,]+" if token[0].isdigit() else _escaped(token) for token in tokens)


def _contexts(tokens: list[str], anchor: str, label_cost: Callable[[str], float], *, is_left: bool) -> Iterator[Priced]:
    """`tokens` run outward from the value, up to the end of its line."""
    if not tokens:
        yield anchor, 0.0
    for count in range(1, min(len(tokens), _MOST_CONTEXT_TOKENS) + 1):
        is_all = count == len(tokens)
        if count > 1 and tokens[count - 1].isspace() and not is_all:
            continue
        taken = tokens[:count][::-1] if is_left else tokens[:count]
        text = "".join(taken).strip()
        has_words = re.search(r"[^\W\d]", text) is not None
        cost = 0.1 * count + (label_cost(re.sub(r".*\d|\d.*", "", text) or text) if has_words else 0.8 if text else 1.2)
        edge = r"\b" if re.match("[A-Za-z]", taken[0][0] if is_left else taken[-1][-1]) else ""
        yield edge + _literal(taken) if is_left else _literal(taken) + edge, cost
        if is_all:
            yield anchor + _literal(taken) if is_left else _literal(taken) + anchor, cost - 0.3


def _forms(value: str) -> Iterator[Priced]:
    """What the value itself looks like, where that is telling."""
    tokens = _tokens(value)
    if any(token[0].isdigit() for token in tokens) and len(tokens) <= 12:
        for keeps_words, cost in ((False, 0.9), (True, 1.0)):
            parts = (
                _NUMBER if t[0].isdigit() else r"\w+" if t[0].isalpha() and not keeps_words else _escaped(t)
                for t in tokens
            )
            yield "".join(parts), cost
    if value.split() == [value] and not re.fullmatch(_NUMBER, value):
        yield r"\S+", 1.3 if re.search(r"[\d@/]", value) else 2.4  # a word may as well be two


def _around(text: str, start: int, end: int, label_cost: Callable[[str], float]) -> Iterator[Priced]:
    line_start, line_end = text.rfind("\n", 0, start) + 1, (text + "\n").index("\n", end)
    before, after = text[max(line_start, start - 200) : start], text[end : min(line_end, end + 200)]
    lefts = [*_contexts(_tokens(before)[::-1], "^", label_cost, is_left=True)]
    rights = [*_contexts(_tokens(after.rstrip()), " *$" if after[-1:] == " " else "$", label_cost, is_left=False)]
    value = text[start:end]
    anything = r"(?s:.+?)" if "\n" in value else ".+?"
    for left, left_cost in lefts:
        for right, right_cost in rights[:5]:
            yield f"{left}(?P<X>{anything}){right}", 0.4 + left_cost + right_cost / 2
    if before:  # the last time that this context occurs in the line
        for left, left_cost in lefts[:3]:
            yield from ((f"^.*{left}(?P<X>.+?){right}", 1.4 + left_cost + cost / 2) for right, cost in rights[:3])
    for form, cost in _forms(value):
        # Where no context holds it, a form can match just a part of a value that looks a little different.
        open_left, open_right = 0.6 * bool(before.strip()), 0.6 * bool(after.strip())
        yield form, cost + 0.8 + (open_left + open_right) / 2
        yield from ((f"{left}(?P<X>{form})", cost + open_right + extra / 2) for left, extra in lefts)
        yield from ((f"(?P<X>{form}){right}", cost + open_left + 0.2 + extra / 2) for right, extra in rights[:5])
    beside = [separator for separator in _SEPARATORS if separator in (before.strip()[-1:], after.strip()[:1])]
    in_line = "".join(separator for separator in _SEPARATORS if separator in before + after)
    for signs in dict.fromkeys([*beside, *([in_line] if beside else [])]):
        yield rf"[^{signs}\s](?:[^{signs}\n]*[^{signs}\s])?", 0.8 + 0.4 * len(signs)


def after_label(before: str) -> str | None:
    """For the rest of the line, if the text before a value ends in a label."""
    label = re.search(r"(?m)^([^\d\n]+:) ?\Z", before)
    return f"(?m)^{_literal(_tokens(label[1]))} ?(?P<X>.+)" if label else None


def paths_around(text: str, start: int, end: int, label_cost: Callable[[str], float]) -> Iterator[Priced]:
    for regex, cost in _around(text, start, end, label_cost):
        has_anchor = regex.startswith("^") or (regex.endswith("$") and not regex.endswith(r"\$"))
        yield ("(?m)" if has_anchor else "") + regex, cost


def string_paths(text: str, key: str, label_cost: Callable[[str], float]) -> Iterator[Priced]:
    """`key` is the value without its whitespace."""
    mentions = [found.span() for found in re.finditer(r"\s*".join(map(re.escape, key)), text)]
    whole_words = [(a, b) for a, b in mentions if not text[max(a - 1, 0) : a + 1].isalnum() or not a]
    whole_words = [(a, b) for a, b in whole_words if not text[b - 1 : b + 1].isalnum() or b == len(text)]
    for start, end in (whole_words or mentions)[:_MOST_MENTIONS]:
        yield from paths_around(text, start, end, label_cost)
