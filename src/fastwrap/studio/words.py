"""Rules and conditions in plain words."""

from fastwrap.elog import program as elog
from fastwrap.elog.parser import CONCEPTS

_CONCEPTS = dict(zip(CONCEPTS, ("a currency", "a country", "a number", "a date"), strict=True))


def concept(name: str) -> str:
    return _CONCEPTS.get(name, name)


def landmark(mark: elog.Landmark) -> str:
    match mark:
        case elog.Path(_, [elog.AttributeCondition("elementtext", text, "exact" | "substr")]):
            return f"“{text}”"
        case elog.Path(steps, conditions):
            tests = "".join(
                f" with {attribute_condition[0]} “{attribute_condition[1]}”" for attribute_condition in conditions
            )
            return f"any {steps[-1].replace('content', 'text') if steps else 'element'}{tests}"
        case elog.Selector(_, text):
            return f"any {text.removeprefix(':scope > ')}"
    return f"the words {mark.text}"


def extraction(rule: elog.Rule) -> str:
    match rule.extraction:
        case elog.SubElem(elog.Selector("xpath", text)) if "[.='" in text and "following" in text:
            return f"What follows “{text.split(chr(39))[1]}”"
        case elog.SubElem(path):
            return f"A{landmark(path)[1:]}"
        case elog.SubSq() | elog.SubSplit():
            return "A run of elements side by side"
        case elog.SubText(regex):
            return f"The part of the text that fits {regex.text}"
        case elog.SubAtt(name):
            return f"Its {name} attribute"
        case elog.SubItem(kind):
            return f"What the page states about {f'a {kind}' if kind else 'itself'}"
        case elog.SubJson(path):
            return f"The data at {path}"
        case elog.GetDocument():
            return "The page that the link leads to"
    return "As the Elog tab says"


def condition(test: elog.Positive) -> str:
    return f"holds {concept(test.concept)}" if isinstance(test, elog.ConceptTest) else "meets a test in the Elog tab"
