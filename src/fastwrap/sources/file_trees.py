"""A disk and a store as the same thing: folders with names in them, which a glob or a walk goes through."""

import glob
import os
import stat
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache
from typing import Any, NamedTuple, Protocol

from fastwrap.base.events import Fault
from fastwrap.sources.inputs import Input, read_fault
from fastwrap.sources.locations import is_remote, printable, split_suffix, without_secrets
from fastwrap.sources.stores import file_system, on_store, stated_version


class Folder(NamedTuple):
    identity: Hashable  # the same by whatever link it is reached


class FileTree(Protocol):
    """Its methods raise OSError."""

    def look(self, path: str) -> Input | Folder | None:
        """Return what is at the path, or None if nothing is."""

    def names_in(self, folder: str) -> list[str]: ...

    def expect_walk(self, folder: str) -> None:
        """Note that all below the folder will be asked for."""


class Disk:
    def look(self, path: str) -> Input | Folder | None:
        try:
            status = os.stat(path or ".")
        except (FileNotFoundError, NotADirectoryError):
            return None
        if stat.S_ISDIR(status.st_mode):
            return Folder((status.st_dev, status.st_ino))
        if stat.S_ISREG(status.st_mode):
            return Input(path, status.st_size, str(status.st_mtime_ns))
        return Input(path, None)

    def names_in(self, folder: str) -> list[str]:
        return os.listdir(folder or ".")

    def expect_walk(self, folder: str) -> None:
        pass


class Store:
    """Its paths are URLs as the user has written them, so that no account, user or container gets lost."""

    def __init__(self, location: str):
        self._system = file_system(location)[0]
        self._system.invalidate_cache()
        self._suffix = split_suffix(location)[1]
        self._infos: dict[str, dict[str, Any]] = {}  # by path, with no slash at its end
        self._names: dict[str, set[str]] = {}  # of the folders that have been listed

    def _own_path(self, path: str) -> str:
        return file_system(path + self._suffix)[1]

    def _note(self, folder: str, infos: Sequence[dict[str, Any]]) -> None:
        """Remember what a listing has found in a folder, or at any depth below it."""
        own_path, folder = self._own_path(folder).strip("/"), folder.rstrip("/")
        self._names.setdefault(folder, set())
        for info in infos:
            path = folder
            for name in filter(None, info["name"].strip("/").removeprefix(own_path).split("/")):
                self._names.setdefault(path, set()).add(name)
                path = f"{path}/{name}"
                self._infos.setdefault(path, {"type": "directory", "name": path})
            if path != folder and not info["name"].endswith("/"):  # a console makes such an empty object for a folder
                self._infos[path] = info

    def look(self, path: str) -> Input | Folder | None:
        def stated() -> dict[str, Any] | None:
            with suppress(FileNotFoundError):
                return dict(self._system.info(self._own_path(path)))
            return None

        is_listed_folder = path.rstrip("/") in self._names
        info: dict[str, Any] | None
        info = {"type": "directory"} if is_listed_folder else self._infos.get(path.rstrip("/")) or on_store(stated)
        if info is None:
            return None
        if info["type"] == "directory":
            return Folder(self._own_path(path).strip("/"))
        version, size = stated_version(info), info.get("size")
        return Input(path + self._suffix, size, version, is_unseen=bool(size) and not version)

    def names_in(self, folder: str) -> list[str]:
        if folder.rstrip("/") not in self._names:
            self._note(folder, on_store(lambda: self._system.ls(self._own_path(folder), detail=True)))
        return list(self._names[folder.rstrip("/")])

    def expect_walk(self, folder: str) -> None:
        """One listing of all that is below takes far fewer requests than one for each folder."""
        found = on_store(lambda: self._system.find(self._own_path(folder), detail=True))
        self._note(folder, [info | {"name": name} for name, info in found.items()])


def _visible_names(tree: FileTree, folder: str) -> list[str]:
    return sorted(name for name in tree.names_in(folder) if not name.startswith("."))


def _folders_below(tree: FileTree, path: str, above: tuple[Folder, ...] = ()) -> Iterator[str]:
    if isinstance(folder := tree.look(path), Folder) and folder not in above:
        yield path
        for name in _visible_names(tree, path):
            yield from _folders_below(tree, os.path.join(path, name), (*above, folder))


def _matches(tree: FileTree, path: str, steps: Sequence[str]) -> Iterator[str]:
    """Yield the paths that the remaining steps of a glob lead to. Only a leading dot finds hidden names."""
    if not steps:
        yield path
    elif not isinstance(tree.look(path), Folder):
        return
    elif steps[0] == "**" and not any(steps[1:]):
        yield path
    elif steps[0] == "**":
        tree.expect_walk(path)
        for folder in _folders_below(tree, path):
            yield from _matches(tree, folder, steps[1:])
    elif glob.has_magic(step := steps[0]):
        for name in tree.names_in(path) if step.startswith(".") else _visible_names(tree, path):
            if name == step or fnmatchcase(name, step):
                yield from _matches(tree, os.path.join(path, name), steps[1:])
    elif tree.look(inner := os.path.join(path, step)):
        yield from _matches(tree, inner, steps[1:])


def _files_at(
    tree: FileTree, path: str, is_named: bool, passed_over: tuple[Folder, ...], *, is_top: bool = True
) -> Iterator[Input | Fault]:
    """Yield the file at a path, or all in the folder there. Only a named one may be a pipe or a device."""
    try:
        found = tree.look(path)
        if found is None:
            raise FileNotFoundError("no such file or directory")
        if isinstance(found, Input) and (is_named or found.size is not None):
            yield found._replace(is_named=is_named)
        elif isinstance(found, Folder) and found not in passed_over:
            if is_top:
                tree.expect_walk(path)
            for name in _visible_names(tree, path):
                yield from _files_at(tree, os.path.join(path, name), False, (*passed_over, found), is_top=False)
    except OSError as error:
        yield read_fault(printable(without_secrets(path)), error)._replace(transient=True)


def _output_folder(location: str, output: str | None) -> tuple[Folder, ...]:
    if output is None or is_remote(output) != is_remote(location):
        return ()
    if is_remote(output):
        return (Folder(file_system(output)[1].strip("/")),)
    found = Disk().look(output)
    return (found,) if isinstance(found, Folder) else ()


def files_for(location: str, output: str | None) -> Iterator[Input | Fault]:
    """Yield the files that a name, a folder or a glob stands for, in a fixed order. The `output` folder is left out."""
    tree: FileTree = Store(location) if is_remote(location) else Disk()
    pattern = split_suffix(location)[0] if is_remote(location) else location
    passed_over = _output_folder(location, output)
    steps = pattern.split("/")
    first_step = 3 if is_remote(location) else 0  # after the host, which may hold a password or an IPv6 address
    magic_steps = [index for index, step in enumerate(steps) if index >= first_step and glob.has_magic(step)]
    if not magic_steps or tree.look(pattern):
        yield from _files_at(tree, pattern, True, passed_over)
        return
    root = "".join(f"{step}/" for step in steps[: magic_steps[0]])

    @cache
    def is_in_output(folder: str) -> bool:
        return tree.look(folder) in passed_over or (len(folder) > len(root) and is_in_output(os.path.dirname(folder)))

    walked: tuple[str, ...] = ()
    for path in sorted(set(_matches(tree, root, steps[magic_steps[0] :])), key=lambda path: path.split("/")):
        is_output = bool(passed_over) and is_in_output(os.path.dirname(path))
        if not path.startswith(walked) and not is_output:  # `**/*` names a folder and then everything in it
            walked = (os.path.join(path, ""),)
            yield from _files_at(tree, path, not pattern.endswith("*"), passed_over)
