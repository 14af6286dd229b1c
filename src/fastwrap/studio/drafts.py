"""The wrapper being built: its text, the steps that led to it, and its file."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from fastwrap.base.errors import FastwrapError
from fastwrap.base.limits import Limits
from fastwrap.elog.parser import parse
from fastwrap.elog.program import DOCUMENT, Program, Rule, SubAtt
from fastwrap.elog.rewriting import rewrite
from fastwrap.elog.source import Mistake
from fastwrap.engine.wrapper import Wrapper
from fastwrap.plan.compiled import Compiled
from fastwrap.studio.anatomy import is_data, place_of, sources_of
from fastwrap.studio.edits import Setting
from fastwrap.studio.files import Recovery, WrapperFile
from fastwrap.studio.teaching import Verdicts

_MOST_STEPS = 500


def _word_files(program: Program) -> set[str]:
    return {directive.values[2] for directive in program.each("concept") if directive.values[1] in ("file", "sqlite")}


def _word_files_in(text: str) -> set[str]:
    """A mistake in another line must not hide one."""
    files: set[str] = set()
    for part in (text, *text.splitlines()):
        with suppress(Mistake):
            files |= _word_files(parse(part))
    return files


class Memory(NamedTuple):
    """What the studio knows of the work beside its text. Both mappings are by pattern."""

    verdicts: Mapping[str, Verdicts] = {}
    left_out: Mapping[str, Sequence[Setting]] = {}  # the settings that leaving a field out has cleared
    replaces_newer_file: bool = False  # the work was restored, and the file has changed since it was left


class Draft:
    """One state of the work. Its text may be empty, or not yet valid."""

    def __init__(self, history: "History", text: str, memory: Memory):
        self._history, self.text, self.memory = history, text, memory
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

    @cached_property
    def places(self) -> dict[str, str]:
        """For each pattern that is shown, the one that holds its place on the page."""
        program = self.program
        hidden = {source for name in self.parents for source in sources_of(program, name)}
        return {
            name: place_of(program, name) for name in self.parents if name not in hidden and not is_data(program, name)
        }

    def shown_parent(self, pattern: str) -> str:
        parent = self.parents[pattern]
        return parent if parent == DOCUMENT or parent in self.places else self.shown_parent(parent)

    def ancestry(self, pattern: str) -> list[str]:
        return [pattern, *self.ancestry(self.parents[pattern])] if pattern in self.parents else []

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

    def changed(self, program: Program, memory: Memory | None = None) -> "Draft":
        if self.error:
            raise FastwrapError("Mend the Elog text first, or undo.")
        draft = Draft(self._history, rewrite(self.text, program), memory or self.memory)
        if draft.error:
            raise FastwrapError(draft.error.partition("\n")[0].split(": ", 1)[-1])
        return draft


class StaleError(FastwrapError):
    """The request was refused because of something that the tab does not show yet, so the tab must look again."""


class History:
    """`version` counts the changes, so that a request can say on which state it was made."""

    def __init__(self, file: WrapperFile | None, recovery: Recovery, limits: Limits):
        self.file, self.recovery, self.limits, self.version = file, recovery, limits, 0
        self.name, self.saved = (str(file.path), file.read()) if file else ("wrapper.elog", "")
        self._has_replaced_newer_file = False
        self.word_files = _word_files_in(self.saved)
        self.done, self.undone = [Draft(self, self.saved, Memory())], list[Draft]()
        while recovery.offered() == self.saved:
            recovery.forget_offered()

    @property
    def current(self) -> Draft:
        return self.done[-1]

    @property
    def last_good(self) -> Draft:
        return next((draft for draft in reversed(self.done) if not draft.error), self.current)

    def require(self, version: object) -> None:
        if version != self.version:
            raise StaleError(
                "The work has changed since this tab showed it, so that was not done. This is how it stands."
            )

    def add(self, draft: Draft, *, amends: bool = False) -> None:
        self.done = [*self.done[-_MOST_STEPS : -1 if amends else None], draft]
        self.undone = []
        self.version += 1

    def undo(self) -> None:
        if len(self.done) > 1:
            self.undone.append(self.done.pop())
            self.version += 1

    def redo(self) -> None:
        if self.undone:
            self.done.append(self.undone.pop())
            self.version += 1

    @property
    def is_file_newer_than_offered(self) -> bool:
        """Whether the file has changed since an earlier studio left the work that is offered."""
        return self.file is not None and self.recovery.is_outdated_by(self.file.path, self.saved)

    @property
    def would_replace_newer_file(self) -> bool:
        """Whether the file has edits that the work lacks: another program's, or ones older than a restore."""
        if self.file and self.file.has_other_text_than(self.saved):
            return True
        return self.current.memory.replaces_newer_file and not self._has_replaced_newer_file

    def load_file(self) -> None:
        """Take the file's text as a further step, so that Undo goes back to the work."""
        if self.file:
            self.saved = self.file.read()
            self.add(Draft(self, self.saved, Memory()))

    def save(self, *, is_confirmed: bool = False) -> None:
        """Without a file, the browser has downloaded the text."""
        if self.would_replace_newer_file and not is_confirmed:
            raise StaleError("Not saved: the file has edits that this work lacks. Choose above what to keep.")
        if self.current.error:
            raise FastwrapError("The Elog text has a mistake, so it was not saved. Mend it, or undo.")
        if self.file:
            self.file.write(self.current.text)
        self.saved = self.current.text
        self._has_replaced_newer_file |= self.current.memory.replaces_newer_file

    def keep_unsaved(self) -> None:
        base = None if self.would_replace_newer_file else self.saved
        self.recovery.keep(None if self.current.text == self.saved else self.current.text, base)
