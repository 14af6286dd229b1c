"""The wrapper being built: its text, the steps that led to it, and its file."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from fastwrap.base.errors import FastwrapError
from fastwrap.base.limits import Limits
from fastwrap.elog.parser import parse
from fastwrap.elog.program import DOCUMENT, Program, Rule, SubAtt
from fastwrap.elog.rewriting import rewrite
from fastwrap.elog.source import Mistake
from fastwrap.engine.wrapper import Wrapper, read_wrapper
from fastwrap.plan.compiled import Compiled
from fastwrap.sinks.files import whole_file
from fastwrap.studio.teaching import Verdicts

_MOST_STEPS = 500


def _word_files(program: Program) -> set[str]:
    return {each.values[2] for each in program.each("concept") if each.values[1] in ("file", "sqlite")}


class Draft:
    """One state of the work. Its text may be empty, or not yet valid."""

    def __init__(self, history: "History", text: str, verdicts: Mapping[str, Verdicts]):
        self._history, self.text, self.verdicts = history, text, verdicts
        self.program, self.error = Program(()), ""
        self.wrapper: Wrapper | None = None
        try:
            program = parse(text)
            if strange := _word_files(program) - history.word_files:
                message = "the studio reads only the word files that the wrapper named when it was opened"
                raise Mistake(message, min(strange))
            self.wrapper = Wrapper(text, history.name, history.limits) if program.rules else None
            self.program = program
        except Mistake as mistake:
            self.error = str(mistake.located(text, history.name))
        except FastwrapError as error:
            self.error = str(error)

    @cached_property
    def parents(self) -> dict[str, str]:
        """Each pattern's first parent. A specialisation stands beside the pattern that it narrows."""
        children = self.wrapper.compiled.patterns.children if self.wrapper else {}
        parents, waiting = {}, [DOCUMENT]
        for parent in waiting:
            for child in children.get(parent, ()):
                if child not in waiting:
                    parents[str(child)] = parent
                    waiting.append(str(child))
        return parents

    @property
    def keeps_node_numbers(self) -> bool:
        """With @drop, the engine works on another tree than the one that is shown."""
        return not any(self.program.each("drop"))

    def root_of(self, pattern: str) -> str:
        """The pattern whose pages this one is found on."""
        linked = self.wrapper.compiled.patterns.linked if self.wrapper else ()
        while pattern != DOCUMENT and pattern not in linked:
            pattern = self.parents.get(pattern, DOCUMENT)
        return pattern

    def on_page(self, root: str) -> Compiled:
        if not self.wrapper:
            return Compiled(Program((Rule("no pattern", DOCUMENT, SubAtt("lang")),)), {}, self._history.limits)
        return self.wrapper.compiled.for_page(root) if self.wrapper.compiled.follows_links else self.wrapper.compiled

    def changed(self, program: Program, verdicts: Mapping[str, Verdicts] | None = None) -> "Draft":
        if self.error:
            raise FastwrapError("Mend the Elog text first, or undo.")
        draft = Draft(self._history, rewrite(self.text, program), {**self.verdicts, **(verdicts or {})})
        if draft.error:
            raise FastwrapError(draft.error.partition("\n")[0].split(": ", 1)[-1])
        return draft


class History:
    def __init__(self, path: Path | None, limits: Limits):
        self.path, self.limits = path, limits
        self.name = str(path or "wrapper.elog")
        self.saved = self._on_disk()
        try:
            self.word_files = _word_files(parse(self.saved))
        except Mistake:
            self.word_files = set()
        self.done, self.undone = [Draft(self, self.saved, {})], list[Draft]()

    def _on_disk(self) -> str:
        text = read_wrapper(self.name) if self.path and self.path.exists() else ""
        return text.replace("\r\n", "\n").replace("\r", "\n")

    @property
    def current(self) -> Draft:
        return self.done[-1]

    def add(self, draft: Draft, *, amends: bool = False) -> None:
        self.done = [*self.done[-_MOST_STEPS : -1 if amends else None], draft]
        self.undone = []

    def undo(self) -> None:
        if len(self.done) > 1:
            self.undone.append(self.done.pop())

    def redo(self) -> None:
        if self.undone:
            self.done.append(self.undone.pop())

    def save(self) -> None:
        """Without a path, the browser has downloaded the text."""
        if self.current.error:
            raise FastwrapError("The Elog text has a mistake, so it was not saved. Mend it, or undo.")
        if self.path:
            if self._on_disk() not in (self.saved, ""):
                raise FastwrapError(f"{self.path} was changed by something else. Copy your text from the Elog tab.")
            with whole_file(self.path.resolve()) as file:
                file.write(self.current.text.encode())
        self.saved = self.current.text
