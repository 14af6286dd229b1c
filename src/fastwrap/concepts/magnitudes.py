"""Words that scale a number, such as "million", "K" and "万", as lexicons for the kernels."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from fastwrap._core import Trust, magnitude_entry

if TYPE_CHECKING:
    import babel

# People write these in many languages. The locale's own meaning of a word comes first.
_WIDESPREAD = {
    -2: "¢ ￠",
    2: "hundred 百",
    3: "thousand thousands Tsd TEUR T€ tkr 千",
    4: "万 萬",
    5: "lakh lakhs lac lacs",
    6: "million millions mn Mn mln Mio Mill mnkr",
    7: "crore crores Cr",
    8: "亿 億",
    9: "billion billions bn Bn Mrd Mia mld",
    12: "trillion trillions tn Tn trn",
}
_OF_NO_SURE_SIZE = "mil bil bln quadrillion dozen cent cents pence"
# On a page that says it is in another language, the marks beside these words cannot be trusted either.
_OF_OTHER_LANGUAGES = """Tausend Millionen Milliarde Milliarden Billionen mille milliard milliards millón millones
    milhão milhões bilhão bilhões milione milioni miliardo miliardi mila duizend miljoen miljard miljon miljoner
    miljarder millioner milliarder tys tis milion milionów miliard milyon milyar miliar ribu juta rb jt triệu tỷ nghìn
    тыс млн млрд трлн тис 만 억"""
_ALSO_ABBREVIATIONS = {"MN": 6, "BN": 9, "TN": 12, "cr": 7}  # of states and of credits, so they scale only money
_OWN_OF_NO_SURE_SIZE = {
    "de": "ct Ct",
    "es": "centavos céntimos millardo millardos mdp mdd",
    "fr": "Md Mds Mrds centimes",
    "id": "RB JT Rb Jt",
    "ru": "т.р к К",
    "vi": "tr",
    "zh": "w",
}
_AND_A_HALF = {"es": "y medio", "fr": "et demi", "it": "e mezzo", "pt": "e meio"}  # after a magnitude
_UNITS = "千克 千米 千瓦 千卡 千焦 千帕 千伏".split()  # kilograms and so on, which start like a magnitude
_LETTERS = {  # the power of ten, and when it counts: touching its number, and apart from it
    "k": (3, Trust.SCALES_COUNTS, Trust.SCALES_BEFORE_CURRENCY),
    "K": (3, Trust.SCALES_COUNTS, Trust.SCALES_BEFORE_CURRENCY),
    "M": (6, Trust.SCALES_MONEY, Trust.SCALES_BEFORE_CURRENCY),
    "m": (6, Trust.SCALES_MONEY, Trust.UNIT_OR_SCALE),
    "MM": (6, Trust.SCALES_MONEY, Trust.UNIT_OR_SCALE),
    "mm": (6, Trust.UNIT_OR_SCALE, Trust.UNIT_OR_SCALE),
    "grand": (3, Trust.UNIT_OR_SCALE, Trust.UNIT_OR_SCALE),
    "B": (9, Trust.NEVER_SCALES, Trust.NEVER_SCALES),
    "b": (9, Trust.NEVER_SCALES, Trust.UNIT_OR_SCALE),
    "L": (5, Trust.UNIT_OR_SCALE, Trust.UNIT_OR_SCALE),  # lakh, or litres
    "T": (12, Trust.UNIT_OR_SCALE, Trust.UNIT_OR_SCALE),
}
# What is commonly counted in K, M and B. Beside such a word, the letter is surely a magnitude.
COUNTED_WORDS = """views viewers watching plays streams listeners downloads installs likes reactions comments
    replies shares reposts retweets tweets posts followers following fans friends subscribers members users
    customers visitors visits readers reads reviews ratings votes points stars forks sold bought sales orders
    results records rows words tokens parameters people residents population employees jobs students copies units
    miles salary Aufrufe Abonnenten Follower vues abonnés seguidores visualizaciones vistas visualizações inscritos
    visualizzazioni iscritti weergaven volgers""".split()
_UNSURE = magnitude_entry(0, Trust.NEVER_SCALES, Trust.NEVER_SCALES)
_ALSO_UNITS = {"m", "t", "g", "l", "h", "mm", "ml", "м", "т"}
_NO_PART_OF_A_WORD = re.compile("[¤'\u200e\u200f\u061c]")


class _Form(NamedTuple):
    """One of CLDR's compact patterns."""

    before: str
    after: str
    exponent: int
    is_apart: bool


def _forms(locale: "babel.Locale") -> Iterator[_Form]:
    for formats in (locale.compact_decimal_formats, locale.compact_currency_formats):
        by_size = (by_size for by_plural in formats.values() for by_size in by_plural.values())
        for size, pattern in {(size, each.pattern) for patterns in by_size for size, each in patterns.items()}:
            if found := re.fullmatch("([^0]*)(0+)([^0]*)", _NO_PART_OF_A_WORD.sub("", pattern.partition(";")[0])):
                before, after = (" ".join(side.split()).rstrip(".") for side in (found[1], found[3]))
                is_apart = (found[3][:1] if after else found[1][-1:]).isspace()
                yield _Form(before, after, len(size) - len(found[2]), is_apart)


def _entry(word: str, forms: list[_Form]) -> int:
    exponents = {form.exponent for form in forms}
    if len(exponents) > 1:
        return _UNSURE
    touching = apart = Trust.SCALES_MONEY if word in _ALSO_UNITS else Trust.ALWAYS_SCALES
    if len(word) == 1 and word.isascii() and word not in _ALSO_UNITS:
        touching = Trust.SCALES_COUNTS
    if len(word) == 1 and word.isascii() and not any(form.is_apart for form in forms):
        apart = Trust.UNIT_OR_SCALE if word in _ALSO_UNITS else Trust.SCALES_BEFORE_CURRENCY  # $5 T-shirt
    return magnitude_entry(exponents.pop(), touching, apart)


def _as_people_write(lexicon: dict[str, int]) -> dict[str, int]:
    """The case of a short word matters: m is not M."""
    cased = {form: entry for word, entry in lexicon.items() for form in (word.lower(), word.title(), word.upper())
             if len(word) > 2} | lexicon  # fmt: skip
    return {word.replace(" ", space): entry for word, entry in cased.items() for space in " \u202f"}


def magnitudes(locale: "babel.Locale") -> tuple[dict[str, int], dict[str, int]]:
    """Those that follow a number, and those that lead it. Where both stand round one, they multiply."""
    forms = sorted(_forms(locale))
    leading, following = defaultdict[str, list[_Form]](list), defaultdict[str, list[_Form]](list)
    for form in forms:
        if bool(form.before) != bool(form.after):
            (leading[form.before] if form.before else following[form.after]).append(form)
    for form in (form for form in forms if form.before and form.after):
        if form.before not in leading:
            share = following[form.after][0].exponent if form.after in following else form.exponent
            leading[form.before].append(form._replace(exponent=form.exponent - share))
        following[form.after].append(form._replace(exponent=form.exponent - leading[form.before][0].exponent))

    unsure = [*_OF_NO_SURE_SIZE.split(), *(["p"] if locale.territory == "GB" else [])]
    unsure += _OF_OTHER_LANGUAGES.split()
    unsure += ["euro cent", "euro cents", *_OWN_OF_NO_SURE_SIZE.get(locale.language, "").split()]
    common = dict.fromkeys(unsure, _UNSURE)
    common |= {word: magnitude_entry(*meaning) for word, meaning in _LETTERS.items()}
    for exponent, words in _WIDESPREAD.items():
        common |= dict.fromkeys(words.split(), magnitude_entry(exponent, Trust.ALWAYS_SCALES, Trust.ALWAYS_SCALES))
    abbreviations = _ALSO_ABBREVIATIONS | ({"mn": 6} if locale.language == "fr" else {})  # there, also minutes
    for word, exponent in abbreviations.items():
        common[word] = magnitude_entry(exponent, Trust.SCALES_MONEY, Trust.SCALES_MONEY)
    for word in (*locale.currency_symbols.values(), *(["T€"] if "T" in following else [])):
        common.pop(word, None)  # K is Myanmar's money
    own = {word: _entry(word, its_forms) for word, its_forms in following.items()}
    own |= dict.fromkeys(_UNITS, magnitude_entry(0, Trust.UNIT_OR_SCALE, Trust.UNIT_OR_SCALE))
    if half := _AND_A_HALF.get(locale.language):
        own |= {f"{word} {half}": _UNSURE for word in following}
    before = {word: _entry(word, its_forms) for word, its_forms in leading.items()}
    after = _as_people_write(common) | _as_people_write(own)
    if after["billion"] != common["billion"]:  # the locale's own word is a thousand times the English one
        after["billion"] = after["billions"] = _UNSURE
    return after, _as_people_write(before)
