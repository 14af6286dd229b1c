"""Plans a string path: a matcher on RE2, a literal to look for first, and a chain if the kernels can match it."""

from collections.abc import Mapping, Sequence
from functools import cache

from fastwrap._core import LinkKind, Wide
from fastwrap.elog.regex import Token, group_names, read_regex, unusable
from fastwrap.plan.matchers import Re2Matcher, compile_re2
from fastwrap.plan.tables import Link, Matcher, Regex, Tables, add

_LONGEST_CHAIN = 200  # the kernel recurses once per link
_MOST_CHAIN_VARIABLES = 12


def _required_literal(tokens: Sequence[Token]) -> str:
    """The longest run of characters that stands outside every group and repetition."""
    runs, depth = [""], 0
    for index, token in enumerate(tokens):
        if (token.kind == "flags" and "i" in token.re2) or (token.kind == "or" and not depth):
            return ""
        depth += (token.kind == "open") - (token.kind == "close")
        repeated = index + 1 < len(tokens) and tokens[index + 1].kind == "repeat"
        if token.kind == "char" and not depth and not repeated:
            runs[-1] += token.name
        else:
            runs.append("")
    return max(runs, key=len)


@cache
def _ascii_members(spelled: str) -> frozenset[int]:
    return frozenset(found[0] for found in compile_re2(spelled, spelled).findall(bytes(range(128))))


def _class_link(tables: Tables, token: Token, dot_is_all: bool) -> Link:
    wide: int
    if token.kind == "char":
        members, wide = frozenset(token.name.encode()[:1]), Wide.NO_WIDE if token.name.isascii() else ord(token.name)
    elif token.kind == "dot":
        members, wide = frozenset(range(128)) - (set() if dot_is_all else {10}), Wide.ALL_WIDE
    else:
        members = _ascii_members(token.re2)
        if token.re2.isascii() and r"\p" not in token.re2.lower() and "[:^" not in token.re2:
            wide = Wide.ALL_WIDE if token.re2.startswith("[^") else Wide.NO_WIDE
        else:
            wide = Wide.UNKNOWN_WIDE
    any_lead_byte = wide in (Wide.ALL_WIDE, Wide.UNKNOWN_WIDE)
    flags = bytes(byte in members or (any_lead_byte and byte >= 0xC0) for byte in range(256))
    return Link(LinkKind.REPEAT, tables.string(flags), wide, 1, 1)


def _chain(tables: Tables, tokens: Sequence[Token], whole: bool, marked: Sequence[str]) -> list[Link] | None:
    """The links of an expression with no choice in it but how often a class repeats."""
    flags = "s" if whole else ""
    if tokens and tokens[0].kind == "flags" and set(tokens[0].re2[2:-1]) <= set("ms"):
        flags, tokens = flags + tokens[0].re2, tokens[1:]
    anchors = {r"\A": LinkKind.TEXT_START, r"\z": LinkKind.TEXT_END}
    anchors["^"] = LinkKind.LINE_START if "m" in flags else LinkKind.TEXT_START
    anchors["$"] = LinkKind.LINE_END if "m" in flags else LinkKind.TEXT_END

    def marks(name: str, end: int) -> list[Link]:
        return [Link(LinkKind.MARK, least=2 * number + end) for number, each in enumerate(marked) if each == name]

    links = [Link(LinkKind.TEXT_START)] * whole + marks("", 0)
    open_groups = []
    for index, token in enumerate(tokens):
        if token.kind in ("char", "class", "dot"):
            links.append(_class_link(tables, token, "s" in flags))
        elif token.kind == "repeat" and tokens[index - 1].kind in ("char", "class", "dot"):
            kind = LinkKind.LAZY_REPEAT if token.re2.endswith("?") else LinkKind.REPEAT
            links[-1] = links[-1]._replace(kind=kind, least=token.least, most=token.most)
        elif token.kind == "anchor" and token.re2 in anchors:
            links.append(Link(anchors[token.re2]))
        elif token.re2 in ("(", "(?:"):
            open_groups.append(token.name or "unnamed")
            links += marks(open_groups[-1], 0)
        elif token.kind == "close":
            links += marks(open_groups.pop(), 1)
        else:
            return None
    links += marks("", 1) + [Link(LinkKind.TEXT_END)] * whole
    return links if len(links) <= _LONGEST_CHAIN and len(marked) <= _MOST_CHAIN_VARIABLES else None


def plan_matcher(tables: Tables, matcher: Matcher) -> int:
    """A row for a matcher that only Python runs."""
    tables.matchers.append(matcher)
    return add(tables.regexes, Regex(False, tables.string(b""), 0, 0, 0, 0))


def plan_regex(
    tables: Tables,
    text: str,
    concepts: Mapping[str, int] | None = None,
    *,
    whole: bool = False,
    target: str = "",
    variables: Mapping[str, int] | None = None,
) -> int:
    r"""A group named `target` narrows the match, and those in `variables` bind them. `concepts` are for \var."""
    tokens = read_regex(text)
    variables, concepts = variables or {}, concepts or {}
    target = target if target in group_names(tokens) else ""
    mentions = [token for token in tokens if token.kind == "mention"]
    for token in mentions:
        if token.name not in concepts:
            raise unusable(
                text, token.at, f"the rule needs a concept on {token.name}, such as isCurrency({token.name})"
            )
    matcher = Re2Matcher(text, tokens, whole, target, list(variables))
    tables.matchers.append(matcher)
    links = _chain(tables, tokens, whole, [target, *variables]) or []
    tables.links += links
    regex = Regex(
        whole,
        tables.string(_required_literal(tokens).encode()),
        len(tables.links) - len(links),
        len(links),
        tables.add_numbers(variables.values()),
        len(variables),
        tables.add_numbers(concepts[token.name] for token in mentions),
        len(mentions),
        is_one_concept=len(tokens) == len(mentions) == 1 and not whole,
        has_boundaries=matcher.has_boundaries,
    )
    return add(tables.regexes, regex)
