"""A digest of a function and of all that it depends on, which is the same in every process.

A pickle would not do: it names the functions of a module without their code, and writes a set in any order.
"""

import copyreg
import dis
import hashlib
import importlib
import random
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

_PLAIN_TYPES = (type(None), bool, int, float, complex, str, bytes, range, type(...))
_LIBRARY_FOLDERS = ("site-packages", "dist-packages")
# What Python puts in a class by itself, and changes when the class is used or its file is edited elsewhere.
_CLASS_BOOKKEEPING = ("__dict__", "__weakref__", "__doc__", "__slotnames__", "__firstlineno__", "_abc_impl")


def _digest(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="surrogatepass")).hexdigest()


def _is_library(module_name: str | None) -> bool:
    """Return whether a module is installed or built in, and not one of the user's own files."""
    module = sys.modules.get(module_name or "")
    if module is None or module_name == "__main__":
        return False
    file = getattr(module, "__file__", None)
    if file is None:
        return not hasattr(module, "__path__")
    is_installed = any(folder in Path(file).parts for folder in _LIBRARY_FOLDERS)
    return (
        is_installed or file.startswith(sysconfig.get_path("stdlib")) or module.__name__.partition(".")[0] == "fastwrap"
    )


def _library_version(module_name: str) -> str:
    """A library's globals hold caches and the like, so its version and its file stand for its code."""
    package = sys.modules.get(module_name.partition(".")[0])
    content = b""
    with suppress(OSError, TypeError, AttributeError):
        if (file := Path(sys.modules[module_name].__file__ or "")).suffix == ".py":
            content = file.read_bytes()
    return f"{module_name} {getattr(package, '__version__', '')} {hashlib.sha256(content).hexdigest()}"


def _code_inside(code: CodeType) -> Iterator[CodeType]:
    """Yield the code, and that of its comprehensions, lambdas and inner functions."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_inside(constant)


class _Walk:
    def __init__(self) -> None:
        self._digests: dict[int, str] = {}  # by id
        self._alive: list[object] = []  # so that no id is used twice

    def digest_of(self, value: Any) -> str:
        if type(value) in _PLAIN_TYPES:
            return repr(value)
        if id(value) not in self._digests:
            self._alive.append(value)
            self._digests[id(value)] = "itself"  # for a function or an object that refers to itself
            self._digests[id(value)] = _digest([type(value).__qualname__, *self._parts_of(value)])
        return self._digests[id(value)]

    def _parts_of(self, value: Any) -> Iterable[str]:
        if value is random.random.__self__:  # type: ignore[attr-defined]
            return ()  # the generator behind the module's functions is seeded anew in every process
        if isinstance(value, set | frozenset):
            return sorted(map(self.digest_of, value))
        if type(value) in (list, tuple):
            return map(self.digest_of, value)
        if type(value) is dict:
            return (self.digest_of(part) for pair in value.items() for part in pair)
        if isinstance(value, CodeType):
            return map(self.digest_of, (value.co_code, value.co_consts, value.co_names, value.co_exceptiontable))
        if isinstance(value, FunctionType):
            return self._parts_of_function(value)
        if isinstance(value, MethodType):
            return map(self.digest_of, (value.__func__, value.__self__))
        if isinstance(value, property):
            return map(self.digest_of, (value.fget, value.fset))
        if isinstance(value, type):
            return self._parts_of_class(value)
        if isinstance(value, ModuleType):
            return [_library_version(value.__name__) if _is_library(value.__name__) else value.__name__]
        return self._parts_of_object(value)

    def _parts_of_function(self, function: FunctionType) -> Iterator[str]:
        used: list[Any] = [function.__code__, function.__defaults__, function.__kwdefaults__, vars(function)]
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # the variable has no value yet
                used.append(cell.cell_contents)
        home = function.__globals__.get("__name__")
        if home and _is_library(home):
            yield _library_version(home)
        else:
            used += self._globals_of(function)
        yield from map(self.digest_of, used)
        names = [name for code in _code_inside(function.__code__) for name in code.co_names]
        modules = [value for value in used if isinstance(value, ModuleType)]
        for module in modules:  # it grows by their submodules
            attributes = [] if _is_library(module.__name__) else [vars(module).get(name) for name in names]
            modules += [value for value in attributes if isinstance(value, ModuleType) and value not in modules]
            yield from map(self.digest_of, attributes)

    @staticmethod
    def _globals_of(function: FunctionType) -> Iterator[Any]:
        """Yield the global values that a function names, and the modules that it imports."""
        for code in _code_inside(function.__code__):
            for instruction in dis.get_instructions(code):
                if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                    yield function.__globals__.get(instruction.argval)
                elif instruction.opname == "IMPORT_NAME":
                    with suppress(ImportError, ValueError):
                        yield importlib.import_module(instruction.argval)

    def _parts_of_class(self, kind: type) -> Iterable[str]:
        if _is_library(kind.__module__):
            return [kind.__qualname__, _library_version(kind.__module__)]
        members = {name: value for name, value in vars(kind).items() if name not in _CLASS_BOOKKEEPING}
        return [kind.__qualname__, self.digest_of(kind.__bases__), self.digest_of(members)]

    def _parts_of_object(self, value: Any) -> Iterable[str]:
        """An object counts by what pickle would keep of it. Of a lock or a connection, only its type is left."""
        # As in staticmethod, lru_cache and cached_property.
        wrapped = getattr(value, "__wrapped__", None) if callable(value) or type(value) is classmethod else None
        wrapped = wrapped or (value.func if type(value).__name__ == "cached_property" else None)
        if isinstance(wrapped, FunctionType) and _is_library(type(value).__module__):
            return [self.digest_of(wrapped)]
        try:
            reducer = copyreg.dispatch_table.get(type(value))
            reduced = reducer(value) if reducer else value.__reduce_ex__(4)
        except Exception:
            return [self.digest_of(type(value))]
        if isinstance(reduced, str):
            return [reduced]
        return [self.digest_of(list(part) if isinstance(part, Iterator) else part) for part in reduced]


def fingerprint(function: object) -> str:
    """Raises RecursionError for values that nest too deeply."""
    return _digest([_Walk().digest_of(function)])
