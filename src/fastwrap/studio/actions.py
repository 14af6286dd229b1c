"""What each request of the browser does to the draft."""

from collections.abc import Mapping
from typing import Any

from fastwrap.base.errors import FastwrapError
from fastwrap.elog import program as elog
from fastwrap.elog.program import DOCUMENT, Program, Rule
from fastwrap.induction.sample_pages import SamplePage
from fastwrap.studio import edits, fields, suggestions
from fastwrap.studio.drafts import Draft, History
from fastwrap.studio.marks import read_mark
from fastwrap.studio.pointing import Pointer
from fastwrap.studio.samples import Samples

Request = Mapping[str, Any]


def _changed_rule(rule: Rule, request: Request) -> Rule | None:
    match request["do"]:
        case "remove rule":
            return None
        case "remove condition":
            return edits.without_condition(rule, request["condition"])
        case "distance":
            return edits.with_distance(rule, request["condition"], request["distance"])
        case "range":
            span = request["first"], request["last"]
            return rule._replace(range=None if span == (1, -1) else span)
        case "attribute":
            return edits.with_attribute(rule, request["name"], request["value"])
        case "concept":
            return edits.containing_concept(rule, request["concept"])
    raise FastwrapError(f"there is no action {request['do']}")


def _changed_program(program: Program, request: Request) -> Program:
    match request["do"]:
        case "remove pattern":
            return edits.without_pattern(program, fields.place_of(program, request["pattern"]))
        case "add step":
            return fields.with_step(program, request["pattern"], request["function"], request["texts"])
        case "remove step":
            return fields.without_step(program, request["pattern"], request["step"])
        case "directive" if request["name"] == "aux" and request["values"] is not None:
            return edits.as_auxiliary(program, request["pattern"])
        case "directive":
            values = None if request["values"] is None else tuple(request["values"])
            return edits.with_directive(program, request["name"], request["pattern"], values)
        case "locale":
            return edits.with_locale(program, request["locale"].strip())
        case "define concept":
            return edits.with_concept(program, request["name"].strip(), request["kind"], request["text"])
    return edits.with_rule(program, request["rule"], _changed_rule(program.rules[request["rule"]], request))


def _with_needed_locale(program: Program, request: Request, samples: Samples) -> Program:
    """Numbers and dates need a locale. A wrong guess would give wrong values, so only the page's own is taken."""
    is_typed = request.get("name") == "type" and request["values"] not in (None, ["url"], ["boolean"])
    if any(program.each("locale")) or not (is_typed or request.get("concept") in ("isNumber", "isDate")):
        return program
    if not (language := samples.sample(request["page"]).language.strip()):
        raise FastwrapError("This page does not say its language. Fill in the language first, such as en or de.")
    return edits.with_locale(program, language)


def _named(draft: Draft, name: str, new: Request) -> Draft:
    key = new["name"].strip()
    return draft if key == name else draft.changed(edits.with_directive(draft.program, "rename", name, (key,)))


def _with_kind(draft: Draft, pattern: str, kind: str, sample: SamplePage) -> Draft:
    images = [attribute for name, attribute in zip(sample.names, sample.attributes, strict=True) if name == "img"]
    return draft.changed(fields.with_kind(draft.program, pattern, kind, images))


def _pointed(draft: Draft, request: Request, samples: Samples) -> tuple[Draft, str]:
    page, pattern = request["page"], request["pattern"]
    pointer = Pointer(draft, samples, read_mark(page, samples.sample(page), request["pointed"]))
    if request["do"] == "condition":
        return pointer.add_condition(request["rule"], request["kind"], by_text=request["byText"]), pattern
    if request["do"] in ("follow", "next"):
        is_next = request["do"] == "next"
        return pointer.follow(DOCUMENT if is_next else pattern, is_next=is_next)
    if new := request.get("new"):
        name = edits.free_name(draft.program, new["name"])
        draft = _named(pointer.teach(name, pattern, is_one=new["one"], is_exact=True), name, new)
        kind = "image" if new["kind"] == "text" and pointer.is_on_an_image else new["kind"]
        return _with_kind(draft, name, kind, samples.sample(page)), name
    is_one, parent = pattern in draft.program.marked("one"), draft.parents[draft.places[pattern]]
    return pointer.teach(pattern, parent, is_one=is_one, is_exact=request.get("exact", False)), pattern


def _from_concept(draft: Draft, request: Request, samples: Samples) -> tuple[Draft, str]:
    name = edits.free_name(draft.program, request["new"]["name"])
    mention = elog.SubText(elog.Regex(r"\var[Y]")), (elog.ConceptTest(request["concept"], "Y"),)
    program = draft.program._replace(rules=(*draft.program.rules, Rule(name, request["pattern"], *mention)))
    program = edits.with_directive(program, "one", name, () if request["new"]["one"] else None)
    return _named(draft.changed(_with_needed_locale(program, request, samples)), name, request["new"]), name


def perform(history: History, samples: Samples, request: Request) -> str:
    """Returns the pattern to select. A request that `amends` takes the place of the step before it."""
    pattern: str = request["pattern"]
    if request["do"] == "look":
        return pattern
    history.require(request["version"])
    amends = bool(request.get("amends")) and len(history.done) > 1
    draft = history.done[-1 - amends]
    match request["do"]:
        case "discard":
            history.recovery.forget_offered()
            return pattern
        case "recover":
            draft = Draft(history, history.recovery.offered() or draft.text, {})
            history.recovery.keep(draft.text)
            history.recovery.forget_offered()
        case "accept":
            field = suggestions.suggested(samples, request["from"])[request["number"]]
            field = field._replace(name=request["name"].strip() or field.name)
            program, pattern = suggestions.with_field(draft.program, field, request["inside"])
            draft = draft.changed(program)
        case "undo" | "redo" | "save":
            getattr(history, request["do"])()
            return pattern
        case "text":
            draft = Draft(history, request["text"], draft.verdicts)
        case "teach" | "condition" | "follow" | "next":
            draft, pattern = _pointed(draft, request, samples)
        case "kind":
            draft = _with_kind(draft, pattern, request["kind"], samples.sample(request["page"]))
        case "concept" if request.get("new"):
            draft, pattern = _from_concept(draft, request, samples)
        case _:
            draft = draft.changed(_with_needed_locale(_changed_program(draft.program, request), request, samples))
    history.add(draft, amends=amends)
    return pattern
