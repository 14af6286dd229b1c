r"""Proposes regular expressions that cut a value out of a longer text.

A regex knows the value by its context, which is the text beside it, or by its form, or by both. For `12.50` in
`Only $12.50 today`, one is `Only \$(?P<X>.+?) today`, and another is `\$(?P<X>\d+(?:[.,]\d+)*)`.
The group X is the value.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

from fastwrap.base.scorer import ZERO, Score
from fastwrap.induction.costs import SUPPORTING_SHARE, rule_cost

_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d]+|\s+|.")
_NUMBER = r"\d+(?:[.,]\d+)*"
_OWN_WORD = re.compile(r"\A[^\W\d]{2}|[A-Z][a-z]{2}")  # a unit follows its number, and is in lower case
_SEPARATORS = ",;|/"
_LONGEST_CONTEXT = 200  # characters
_MOST_CONTEXT_TOKENS, _MOST_FORM_TOKENS = 8, 12
_MOST_RIGHT_CONTEXTS, _MOST_LAST_CONTEXTS = 5, 3
_MOST_MENTIONS = 3

WordsCost = Callable[[str], Score]  # the cost of relying on some words


class Regex(NamedTuple):
    """A regular expression, or a part of one."""

    text: str
    cost: Score


def _tokens(text: str) -> list[str]:
    """Split a text into numbers, words, spaces and signs. An accent belongs to its word, as it does in the engine."""
    tokens: list[str] = []
    for token in _TOKEN.findall(text):
        if tokens and tokens[-1][0].isalpha() and unicodedata.category(token[0]).startswith(("L", "M")):
            tokens[-1] += token
        else:
            tokens.append(token)
    return tokens


def _escaped(token: str) -> str:
    if not token.isspace():
        return re.sub(r'[\\.+*?()|\[\]{}^$"]', r"\\\g<0>", token)
    if "\n" in token:
        return r"\n" if token == "\n" else r"\s+"
    return " +" if len(token) > 1 else " "


def _literal(tokens: list[str]) -> str:
    """Return a regex for a context. Its numbers are data, so any number will do in their place."""
    return "".join(r"[\d.,]+" if token[0].isdigit() else _escaped(token) for token in tokens)


def _context_cost(tokens: list[str], words_cost: WordsCost) -> Score:
    text = "".join(tokens).strip()
    if re.search(r"[^\W\d]", text):
        after_last_digit = re.sub(r".*\d|\d.*", "", text)
        return rule_cost(context_tokens=len(tokens)) + words_cost(after_last_digit or text)
    return rule_cost(context_tokens=len(tokens), context_has_no_words=1, context_is_a_space=not text)


def _contexts(outward: list[str], line_edge: str, words_cost: WordsCost, *, is_left: bool) -> Iterator[Regex]:
    """Yield ever longer contexts. The tokens run `outward` from the value to the edge of its line."""
    if not outward:
        yield Regex(line_edge, ZERO)
    for count in range(1, min(len(outward), _MOST_CONTEXT_TOKENS) + 1):
        reaches_edge, outermost = count == len(outward), outward[count - 1]
        if count > 1 and outermost.isspace() and not reaches_edge:
            continue
        tokens = outward[:count][::-1] if is_left else outward[:count]
        literal, cost = _literal(tokens), _context_cost(tokens, words_cost)
        word_edge = r"\b" if re.match("[A-Za-z]", outermost[0] if is_left else outermost[-1]) else ""
        yield Regex(word_edge + literal if is_left else literal + word_edge, cost)
        if reaches_edge:
            cost += rule_cost(context_reaches_line_edge=1)
            yield Regex(line_edge + literal if is_left else literal + line_edge, cost)


def _forms(value: str) -> Iterator[Regex]:
    """Yield regexes for what the value itself looks like, if it has a number or is one word."""

    def form_of(token: str, *, keeps_words: bool) -> str:
        if token[0].isdigit():
            return _NUMBER
        return r"\w+" if token[0].isalpha() and not keeps_words else _escaped(token)

    tokens = _tokens(value)
    if any(token[0].isdigit() for token in tokens) and len(tokens) <= _MOST_FORM_TOKENS:
        for keeps_words in (False, True):
            form = "".join(form_of(token, keeps_words=keeps_words) for token in tokens)
            cost = rule_cost(by_form=1, form_is_one_number=form == _NUMBER, form_keeps_words=keeps_words)
            yield Regex(form, cost + rule_cost(form_spells_a_name=keeps_words and bool(_OWN_WORD.search(value))))
    if value.split() == [value] and not re.fullmatch(_NUMBER, value):
        is_plain_word = not re.search(r"[\d@/]", value)  # on another page, it may well be two words
        yield Regex(r"\S+", rule_cost(by_form=1, form_is_any_word=1, form_is_any_plain_word=is_plain_word))


def _between_separators(before: str, after: str) -> Iterator[Regex]:
    """Yield regexes for each item of a list such as `new, sale`."""
    beside = [sign for sign in _SEPARATORS if sign in (before.strip()[-1:], after.strip()[:1])]
    in_line = "".join(sign for sign in _SEPARATORS if sign in before + after)
    for signs in dict.fromkeys([*beside, in_line]) if beside else ():
        item = rf"[^{signs}\s](?:[^{signs}\n]*[^{signs}\s])?"
        yield Regex(item, rule_cost(between_separators=1, separator_kinds=len(signs)))


def _regexes(before: str, value: str, after: str, words_cost: WordsCost) -> Iterator[Regex]:
    """`before` and `after` are the rest of the value's line."""
    line_end = " *$" if after.endswith(" ") else "$"
    lefts = list(_contexts(_tokens(before)[::-1], "^", words_cost, is_left=True))
    rights = list(_contexts(_tokens(after.rstrip()), line_end, words_cost, is_left=False))[:_MOST_RIGHT_CONTEXTS]
    anything = r"(?s:.+?)" if "\n" in value else ".+?"
    for left in lefts:
        for right in rights:
            cost = rule_cost(between_contexts=1) + left.cost + right.cost * SUPPORTING_SHARE
            yield Regex(f"{left.text}(?P<X>{anything}){right.text}", cost)
    for left in lefts[:_MOST_LAST_CONTEXTS] if before else ():
        for right in rights[:_MOST_LAST_CONTEXTS]:
            cost = rule_cost(after_last_context=1) + left.cost + right.cost * SUPPORTING_SHARE
            yield Regex(f"^.*{left.text}(?P<X>.+?){right.text}", cost)

    # On an open side, which no context holds, a form can match just a part of a value that looks a little different.
    open_left = rule_cost(form_has_open_sides=bool(before.strip()))
    open_right = rule_cost(form_has_open_sides=bool(after.strip()))
    for form in _forms(value):
        yield Regex(form.text, form.cost + rule_cost(form_has_no_context=1) + open_left + open_right)
        for left in lefts:
            yield Regex(f"{left.text}(?P<X>{form.text})", form.cost + open_right + left.cost * SUPPORTING_SHARE)
        for right in rights:
            cost = form.cost + open_left + rule_cost(form_has_right_context=1) + right.cost * SUPPORTING_SHARE
            yield Regex(f"(?P<X>{form.text}){right.text}", cost)
    yield from _between_separators(before, after)


def regex_after_label(label: str) -> str:
    """Return a regex for the rest of a line that starts with the label."""
    return f"(?m)^{_literal(_tokens(label))} ?(?P<X>.+)"


def regexes_for_span(text: str, start: int, end: int, words_cost: WordsCost) -> Iterator[Regex]:
    """Yield regexes that cut out `text[start:end]`."""
    _, _, before = text[max(0, start - _LONGEST_CONTEXT) : start].rpartition("\n")
    after, _, _ = text[end : end + _LONGEST_CONTEXT].partition("\n")
    for regex, cost in _regexes(before, text[start:end], after, words_cost):
        has_line_edge = regex.startswith("^") or (regex.endswith("$") and not regex.endswith(r"\$"))
        yield Regex(f"(?m){regex}" if has_line_edge else regex, cost)


def regexes_for_key(text: str, key: str, words_cost: WordsCost) -> Iterator[Regex]:
    """Yield regexes that cut a value out of a text. `key` is the value without its whitespace."""

    def is_word_edge(offset: int) -> bool:
        return offset in (0, len(text)) or not text[offset - 1 : offset + 1].isalnum()

    mentions = [found.span() for found in re.finditer(r"\s*".join(map(re.escape, key)), text)]
    whole_words = [(start, end) for start, end in mentions if is_word_edge(start) and is_word_edge(end)]
    for start, end in (whole_words or mentions)[:_MOST_MENTIONS]:
        yield from regexes_for_span(text, start, end, words_cost)
