"""A wrapper for each kernel, for the pages of `rows_page`."""

_ROW = "@aux row\nrow(S, X) <- document(_, S), subelem(S, *.dd, X).\n"
_KEY = "@aux key\nkey(S, X) <- document(_, S), subelem(S, *.dt, X).\n"
_CELL = "v(S, X) <- document(_, S), subelem(S, *.dd, X)"

KERNELS = {
    "descendants": f"{_CELL}.",
    "path": "v(S, X) <- document(_, S), subelem(S, *.dl.dd.*.a, X).",
    "attribute test": "v(S, X) <- document(_, S), subelem(S, (*, [(class, k, word)]), X).",
    "text test": 'v(S, X) <- document(_, S), subelem(S, (*, [(elementtext, "7.5", substr)]), X).',
    "subatt": "@aux a\na(S, X) <- document(_, S), subelem(S, *.a, X).\nv(S, X) <- a(_, S), subatt(S, href, X).",
    "subtext": _ROW + r'v(S, X) <- row(_, S), subtext(S, "[0-9]+\.[0-9]+", X).',
    "subtext on RE2": _ROW + r'v(S, X) <- row(_, S), subtext(S, "[0-9]+(\.|,)[0-9]+", X).',
    "subsq": "v(S, X) <- document(_, S), subsq(S, *.dl, .dt, .dd, X), notafter(S, X, .dd, 0).",
    "subsplit": "v(S, X) <- document(_, S), subsplit(S, *.dl, .dt, X).",
    "before 0..100": f"{_CELL}, before(S, X, .dt, 0, 100).",
    "before 10..20": f"{_CELL}, before(S, X, .dt, 10, 20).",
    "after a regex": f'{_CELL}, after(S, X, "Key", 0, 0).',
    "contains": f"{_CELL}, contains(X, .b), not contains(X, .i).",
    "firstsubtree": f"{_CELL}, firstsubtree(X, Y), contains(X, .a, Y).",
    "reference": f"{_KEY}{_CELL}, before(S, X, *, 0, 100, Y), key(_, Y).",
    "merge and minimality": f"{_CELL}.\nv(S, X) <- document(_, S), subelem(S, *.b, X).",
}
