"""Reads one argument of an atom as the kind of thing that its position calls for."""

import re

from fastwrap.base.errors import did_you_mean
from fastwrap.elog.program import (
    ANONYMOUS,
    AttributeCondition,
    Distance,
    Epd,
    Landmark,
    Path,
    Regex,
    Selector,
    label_landmark,
)
from fastwrap.elog.source import Mistake, Word, fold, within
from fastwrap.elog.syntax import Group, Quoted, Term

MODES = ("exact", "substr", "word", "regvar")

_STEP = re.compile(r"\*|[a-zA-Z][^.*/>#=]*")
_DISTANCE = re.compile(r"([0-9]{1,9})(?:(ch)|\.([0-9]{1,6}))?")


def spelling(term: Term) -> Word:
    return term.name if isinstance(term, Group) else term


def is_variable(term: Term) -> bool:
    return type(term) is Word and (term == ANONYMOUS or (term[:1].isupper() and term.isidentifier()))


def variable(term: Term) -> Word:
    if not is_variable(term):
        raise Mistake("expected a variable here: a name that starts with a capital letter, or _", spelling(term))
    return spelling(term)


def text(term: Term, what: str = "a word or a string") -> Word:
    if isinstance(term, Group):
        raise Mistake(f"expected {what} here", term.name)
    return term.unescaped() if isinstance(term, Quoted) else term


def json_path(term: Term) -> Word:
    return term.with_quotes() if isinstance(term, Quoted) else text(term, "a JMESPath expression in double quotes")


def attribute_name(term: Term) -> Word:
    name = text(term, "the name of an attribute")
    if not name or name.startswith("@") or name.split() != [name]:
        raise Mistake("expected the name of an attribute here, such as href", name)
    return fold(name)


def regex(term: Term) -> Regex:
    if isinstance(term, Group) or not term:
        raise Mistake("expected a regular expression in double quotes here", spelling(term))
    return Regex(term)


def _steps(word: Word) -> tuple[str, ...]:
    if isinstance(word, Quoted):
        raise Mistake('a path takes no quotes, as in *.table.*.td; CSS is written css("...")', word)
    if not word.startswith((".", "*")):
        raise Mistake(
            f"a path starts with . for a child or *. for any depth, as in *.{word or 'td'}; CSS goes in css(...)", word
        )
    if word == ".":
        return ()
    steps = []
    offset = int(word.startswith("."))
    for step in word[offset:].split("."):
        if not _STEP.fullmatch(step):
            raise Mistake("expected the name of an element or * here", within(word, offset))
        steps.append(fold(within(word, offset, step)))
        offset += len(step) + 1
    return tuple(steps)


def _attribute_condition(term: Term) -> AttributeCondition:
    if not isinstance(term, Group) or term.name != "(" or len(term.items) != 3:
        raise Mistake("an attribute condition has three parts, as in (class, price, word)", spelling(term))
    name, value, mode = attribute_name(term.items[0]), term.items[1], text(term.items[2])
    if mode not in MODES:
        raise Mistake(f"expected exact, substr, word or regvar, not {mode!r}{did_you_mean(mode, MODES)}", mode)
    if mode == "word" and not re.fullmatch(r"[^ \t\n\r\f]+", text(value)):
        raise Mistake("`word` takes one word; write one condition for each", spelling(value))
    return AttributeCondition(name, value if mode == "regvar" and isinstance(value, Quoted) else text(value), mode)


def epd(term: Term) -> Epd:
    if not isinstance(term, Group):
        return Path(_steps(term))
    match term:
        case Group("css" | "xpath" as language, (Quoted() as selector,)):
            return Selector("css" if language == "css" else "xpath", selector.unescaped())
        case Group("css" | "xpath" as language, _):
            raise Mistake(f'{language} takes one string in double quotes, as in {language}("h1")', term.name)
        case Group("(", (Group("css" | "xpath"), *_)):
            raise Mistake("conditions on a selector go inside it, as in a[href]", term.name)
        case Group("(", (Word() as path,)):
            return Path(_steps(path))
        case Group("(", (Word() as path, Group("[", conditions))):
            return Path(_steps(path), tuple(map(_attribute_condition, conditions)))
    raise Mistake("expected a path here, alone or with conditions, as in (*.td, [(class, price, word)])", term.name)


def landmark(term: Term) -> Landmark:
    match term:
        case Group("label", (Quoted() as words,)) if words.unescaped().strip():
            return label_landmark(words.unescaped())
        case Group("label", _):
            raise Mistake('label takes some words in double quotes, as in label("Price")', term.name)
    return regex(term) if isinstance(term, Quoted) else epd(term)


def distance(term: Term) -> Distance:
    if not (found := _DISTANCE.fullmatch(text(term, "a distance"))):
        raise Mistake("expected a distance here: a percentage such as 12.5, or characters such as 20ch", spelling(term))
    if not found[2] and float(found[0]) > 100:
        raise Mistake(f"a percentage is at most 100; for characters write {found[1]}ch", spelling(term))
    return Distance(int(found[1] + (found[3] or "").ljust(6, "0")), bool(found[2]))


def position(term: Term) -> int:
    if not re.fullmatch(r"-?0*[1-9][0-9]{0,8}", text(term, "a number")):
        raise Mistake("a range counts from 1, or from -1 at the end", spelling(term))
    return int(text(term))
