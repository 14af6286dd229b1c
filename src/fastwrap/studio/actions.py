"""What each request of the browser does to the draft."""

from fastwrap.base.errors import FastwrapError
from fastwrap.elog import program as elog
from fastwrap.elog.program import DOCUMENT, Program, Rule
from fastwrap.studio import anatomy, clicks, edits, fields, suggestions, words
from fastwrap.studio.clicks import Outcome, Request
from fastwrap.studio.drafts import Draft, History, Memory
from fastwrap.studio.marks import read_mark
from fastwrap.studio.pointing import Pointer
from fastwrap.studio.samples import Samples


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
            return anatomy.without_fields(program, request["patterns"])
        case "add step":
            return fields.with_step(program, request["pattern"], request["function"], request["texts"])
        case "remove step":
            return fields.without_step(program, request["pattern"], request["step"])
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


def _with_leaving_out(draft: Draft, pattern: str, *, is_left_out: bool) -> Draft:
    """Leaving a field out clears some settings, and taking it in again restores them."""
    left_out = dict(draft.memory.left_out)
    if is_left_out:
        program = edits.as_auxiliary(draft.program, pattern)
        left_out[pattern] = edits.lost_settings(draft.program, program)
    else:
        program = edits.with_settings(
            edits.with_directive(draft.program, "aux", pattern, None), left_out.pop(pattern, ())
        )
    return draft.changed(program, draft.memory._replace(left_out=left_out))


def _pointed(draft: Draft, request: Request, samples: Samples) -> Outcome:
    page, pattern = request["page"], request["pattern"]
    mark = read_mark(page, samples.sample(page), request["pointed"])
    if request["do"] == "condition":
        pointer = Pointer(draft, samples, mark)
        return Outcome(pointer.add_condition(request["rule"], request["kind"], by_text=request["byText"]), pattern)
    if request["do"] in ("follow", "next"):
        is_next = request["do"] == "next"
        return Outcome(*Pointer(draft, samples, mark).follow(DOCUMENT if is_next else pattern, is_next=is_next))
    if request.get("new"):
        return clicks.added(draft, samples, request, mark)
    return clicks.corrected(
        draft, samples, pattern, mark, is_exact=request.get("exact", False), is_against=request.get("isAgainst", False)
    )


def _from_concept(draft: Draft, request: Request, samples: Samples) -> tuple[Draft, str]:
    name = edits.free_name(draft.program, request["new"]["name"])
    mention = elog.SubText(elog.Regex(r"\var[Y]")), (elog.ConceptTest(request["concept"], "Y"),)
    program = draft.program._replace(rules=(*draft.program.rules, Rule(name, request["pattern"], *mention)))
    is_one = request["new"]["one"] if request["new"]["one"] is not None else request["pattern"] != DOCUMENT
    program = edits.with_directive(program, "one", name, () if is_one else None)
    draft = draft.changed(_with_needed_locale(program, request, samples))
    return clicks.with_key(draft, name, request["new"]["name"]), name


def _holds_in_any_version(draft: Draft, request: Request) -> bool:
    """Return whether a request with typed text means the same after another tab's changes, so that it is not lost."""
    if request.get("amends") or (request["pattern"] != DOCUMENT and request["pattern"] not in draft.places):
        return False
    if request["do"] == "range":
        rules = draft.program.rules[request["rule"] :][:1]
        return any(rule.pattern == request["pattern"] and words.extraction(rule) == request["found"] for rule in rules)
    is_renaming = request["do"] == "directive" and request["name"] == "rename"
    return (
        is_renaming or bool(request.get("new")) or request["do"] in ("locale", "define concept", "add step", "accept")
    )


def _restored(history: History, draft: Draft) -> Draft:
    memory = Memory(replaces_newer_file=history.is_file_newer_than_offered)
    restored = Draft(history, history.recovery.offered() or draft.text, memory)
    history.recovery.keep(restored.text, None if memory.replaces_newer_file else history.saved)
    history.recovery.forget_offered()
    return restored


def _outcome(history: History, draft: Draft, samples: Samples, request: Request) -> Outcome:
    pattern = request["pattern"]
    match request["do"]:
        case "teach" | "condition" | "follow" | "next":
            return _pointed(draft, request, samples)
        case "recover":
            draft = _restored(history, draft)
        case "accept":
            field = suggestions.suggested(samples, request["from"])[request["number"]]
            field = field._replace(name=request["name"].strip() or field.name)
            program, pattern = suggestions.with_field(draft.program, field, request["inside"])
            draft = draft.changed(program)
        case "text":
            draft = Draft(history, request["text"], draft.memory)
        case "kind":
            draft = clicks.with_kind(draft, pattern, request["kind"], samples, request["page"])
        case "concept" if request.get("new"):
            draft, pattern = _from_concept(draft, request, samples)
        case "directive" if request["name"] == "rename":
            draft = clicks.with_key(draft, pattern, request["values"][0] if request["values"] else pattern)
        case "directive" if request["name"] == "aux":
            draft = _with_leaving_out(draft, pattern, is_left_out=request["values"] is not None)
        case _:
            draft = draft.changed(_with_needed_locale(_changed_program(draft.program, request), request, samples))
    return Outcome(draft, pattern)


def perform(history: History, samples: Samples, request: Request) -> Outcome:
    """Do what a request says. One that `amends` takes the place of the step before it."""
    if request["do"] != "look" and not _holds_in_any_version(history.current, request):
        history.require(request["version"])
    match request["do"]:
        case "look":
            pass
        case "discard":
            history.recovery.forget_offered()
        case "load":
            history.load_file()
        case "undo":
            history.undo()
        case "redo":
            history.redo()
        case "save":
            history.save(is_confirmed=bool(request.get("isConfirmed")))
        case _:
            amends = bool(request.get("amends")) and len(history.done) > 1
            outcome = _outcome(history, history.done[-2 if amends else -1], samples, request)
            history.add(outcome.draft, amends=amends)
            return outcome
    return Outcome(history.current, request["pattern"])
