"""Writes api.md from the docstrings, and commands.md from the commands' help. `make docs` runs it."""

import inspect
from pathlib import Path

import click
import griffe

import fastwrap
from fastwrap.cli import commands
from fastwrap.cli.help import help_by_heading

NOTICE = "<!-- docs/reference/generate.py writes this page. Change the source, and run `make docs`. -->"
CHAPTERS = {
    "Writing a wrapper": "build one many items page_url constant combine css xpath regex label Field",
    "Extracting from a page": "Wrapper compile load Page Limits InstanceBase Instance explain bench Benchmark",
    "Running on many pages": "read stream run Capture RowStream Report Fault load_folder WrapperFolder shifts outliers",
    "Learning and upkeep": "learn Learned Example Node Span check repair Repaired discover Discovered",
    "Domain models": "Inferrer Site LayoutReader Layout load_model parse_model Model",
    "Errors": "FastwrapError WrapperError PageError ModelError FaultWarning",
}
# Users construct these classes. They get the others from functions.
CONSTRUCTED = "Page Limits Example Node Span Inferrer LayoutReader".split()
LONGEST_LINE = 76


class Spelled(str):
    """A default that is shown as this text."""

    __repr__ = str.__str__


def shown_default(default):
    if inspect.isfunction(default):
        return Spelled(default.__name__)
    if isinstance(default, fastwrap.Limits):
        return Spelled("Limits()")
    return Spelled("...") if default is ... else default


def signature_of(name, function):
    parameters = [
        parameter.replace(annotation=parameter.empty, default=shown_default(parameter.default))
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "self"
    ]
    arguments = str(inspect.Signature(parameters))[1:-1].split(", ")
    lines = [f"{name}({arguments[0]}"]
    for argument in arguments[1:]:
        lines[-1] += ","
        if len(lines[-1]) + len(argument) > LONGEST_LINE:
            lines.append(" " * len(name))
        lines[-1] += f" {argument}"
    return "```text\n" + "\n".join(lines) + ")\n```"


def listed(title, entries):
    lines = (f"- `{name}`: {description}".replace("\n", "\n  ") for name, description in entries)
    return f"**{title}**\n\n" + "\n".join(lines)


def paragraphs_of(documented):
    for section in griffe.Docstring(inspect.getdoc(documented)).parse(
        "google", warnings=False, trim_doctest_flags=False
    ):
        match section.kind.value:
            case "text":
                yield section.value
            case "parameters" | "attributes" as kind:
                yield listed(kind.title(), ((entry.name, entry.description) for entry in section.value))
            case "raises":
                yield listed("Raises", ((entry.annotation, entry.description) for entry in section.value))
            case "returns" | "yields" as kind:
                yield f"**{kind.title()}:** " + "\n".join(entry.description for entry in section.value)
            case "examples":
                yield from (f"```pycon\n{text}\n\n```" if kind == "examples" else text for kind, text in section.value)
            case other:
                raise ValueError(f"the docstring of {documented} has a section of the unknown kind {other}")


def public_members(kind):
    for name, member in vars(kind).items():
        is_documented = inspect.isfunction(member) or isinstance(member, classmethod) or hasattr(member, "fget")
        if not name.startswith("_") and (is_documented or hasattr(member, "attrname")):
            yield name, getattr(kind, name)


def entry_for(name):
    documented = getattr(fastwrap, name)
    yield f"### {name}"
    if not inspect.isclass(documented) or name in CONSTRUCTED:
        yield signature_of(f"fastwrap.{name}", documented)
    yield from paragraphs_of(documented)
    for member_name, member in public_members(documented) if inspect.isclass(documented) else ():
        yield f"#### {name}.{member_name}"
        if inspect.isroutine(member) and callable(member):
            yield signature_of(f"{name}.{member_name}", member)
        yield from paragraphs_of(member)


def api_page():
    if unlisted := set(fastwrap.__all__) ^ set(" ".join(CHAPTERS.values()).split()):
        raise ValueError(f"CHAPTERS and fastwrap.__all__ differ in {unlisted}")
    yield "# Python API"
    yield NOTICE
    yield "Every name on this page is imported from `fastwrap`. The examples start with these imports:"
    yield "```pycon\n>>> import fastwrap\n>>> from fastwrap import build, combine, items, many, one\n\n```"
    for chapter, names in CHAPTERS.items():
        yield f"## {chapter}"
        for name in names.split():
            yield from entry_for(name)


def commands_page():
    yield "# Commands"
    yield NOTICE
    yield "`fastwrap COMMAND --help` prints the same text. A value in square brackets is the default."
    for name, command in commands.commands.items():
        context = click.Context(command, info_name=f"fastwrap {name}")
        yield f"## fastwrap {name}"
        yield f"```text\nfastwrap {name} {' '.join(command.collect_usage_pieces(context))}\n```"
        yield inspect.cleandoc(command.help)
        for heading, options in help_by_heading(command, context).items():
            if options := [(usage, text) for usage, text in options if usage != "--help"]:
                yield listed(heading, ((usage, text.replace("*", r"\*")) for usage, text in options))


def pages():
    return {"api.md": "\n\n".join(api_page()) + "\n", "commands.md": "\n\n".join(commands_page()) + "\n"}


if __name__ == "__main__":
    for file, text in pages().items():
        Path(__file__).with_name(file).write_text(text)
