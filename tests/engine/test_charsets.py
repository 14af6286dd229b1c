"""The kernel's tables against the decoders that they are filled from."""

import random

import pytest
from w3lib.encoding import resolve_encoding, to_unicode

import fastwrap
from fastwrap import Page

LABELS = "windows-1251 windows-1252 windows-1258 windows-874 koi8-u iso-8859-8 gbk gb18030 big5 euc-jp euc-kr shift_jis"


@pytest.mark.parametrize("label", [*LABELS.split(), "iso-2022-jp", "utf-16le", "x-user-defined"])
def test_any_bytes_decode_as_the_library_has_them(label):
    rng, codec = random.Random(label), resolve_encoding(label)
    pieces = [*(bytes([byte]) for byte in range(0x20, 0x100)), *[b"a", b"0", b" ", b"<b>", b"\x8f", b"\x1b$B"] * 20]
    pieces += [character.encode(codec, "ignore") for character in "Привет 日本語 한국어 é€𠀀ｱ"] * 5
    for size in [*range(1, 40), 300, 20_000] * 5:
        data = "<p>".encode(codec) + b"".join(rng.choices(pieces, k=size))
        assert Page(data, content_type=f"text/html; charset={label}").flat.utf8().decode() == to_unicode(data, codec)


@pytest.mark.parametrize(
    "alphabet", ["ab", "aaaaaaaaé", "aaaaaaaaaaaaaaaaaaaaaaaЖ中", "a\U0001f600é", "aaaa\ud83d\ude00"]
)
def test_a_text_is_read_as_its_utf8_is(alphabet):
    rng = random.Random(0)
    for size in [*range(70), 5000]:
        html = "<p>" + "".join(rng.choices(alphabet, k=size))
        assert fastwrap.Page(html).flat.utf8() == html.encode("utf-8", "surrogatepass")
