"""Plans a string path: a matcher on RE2, a literal to look for first, and a chain if the kernels can match it."""

from collections.abc import Mapping, Sequence

from fastwrap.elog.regex import Token, group_names, read_regex, unusable
from fastwrap.plan.matchers import Re2Matcher
from fastwrap.plan.regex_instructions import instructions_for, openings_of, prefix_of, second_bytes_of
from fastwrap.plan.tables import Matcher, Regex, Tables, add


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
    is_label: bool = False,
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
    links = instructions_for(tables, tokens, [target, *variables], whole=whole)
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
        is_label=is_label,
        prefix=prefix_of(tables, links),
        openings=openings_of(tables, links),
        second_bytes=second_bytes_of(tables, links),
    )
    return add(tables.regexes, regex)
