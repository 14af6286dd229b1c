"""The kernels are one namespace, so this holds each folder to what it may use."""

import re

import pytest

from .conftest import ROOT

KERNELS = ROOT / "src/fastwrap/kernels"
MAY_USE = {
    "base": "",
    "archives": "base",
    "html": "base",
    "pages": "base archives html",
    "text": "base html",
    "concepts": "base html text",
    "json": "base html",
    "items": "base",
    "content": "base html pages text concepts items",
    "metadata": "base html pages text concepts items content",
    "eval": "base html pages text concepts json items content metadata",
    "output": "base archives html pages text concepts eval",
    "api": "base archives html pages text concepts json items content metadata eval output",
    "words": "base html text",
    "evidence": "base html text words",
    "instances": "base html words evidence",
    "pdf": "base",
    "pdf_structure": "base pdf",
}
DEFINITION = re.compile(r"(?m)^c?p?def (?:struct |enum |class )?(?:[\w*]+ )*?\**(\w+)(?: \"\w+\")?(?:\(|:)")


def compiled_with(folder):
    """Return the folders that share an extension module with a folder."""
    modules = [set(re.findall(r'include "kernels/(\w+)/', path.read_text())) for path in KERNELS.parent.glob("*.pyx")]
    return set().union(*(folders for folders in modules if folder in folders))


def code_of(folder):
    return re.sub(r'(?s)""".*?"""|#[^\n]*', "", "\n".join(each.read_text() for each in (KERNELS / folder).iterdir()))


def test_every_folder_is_listed():
    assert {each.name for each in KERNELS.iterdir() if each.is_dir()} == MAY_USE.keys()


@pytest.mark.parametrize("folder", MAY_USE)
def test_a_folder_uses_only_what_it_may(folder):
    code = code_of(folder)
    used = {*re.findall(r"(?<![.\w])(\w+)\((?!self)", code), *re.findall(r"\b[A-Z][a-z]\w+", code)}
    assert DEFINITION.findall(code)
    for other in compiled_with(folder) - {folder, *MAY_USE[folder].split()}:
        assert (used - {*DEFINITION.findall(code)}) & {*DEFINITION.findall(code_of(other))} == set(), other
