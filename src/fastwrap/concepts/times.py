"""The words of times and durations, and time zones."""

import re
from datetime import datetime, timedelta
from functools import cache
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from fastwrap._core import JOINS_UNITS, OTHER_ZONE, OWN_ZONE, ZONE_BIAS, ClockWord
from fastwrap.concepts.locales import Lexicon, find_locale, in_any_case

if TYPE_CHECKING:
    import babel

_CLOCK_WORDS = {
    ClockWord.BEFORE_NOON: "am a.m. a.m 上午 早上 午前 오전",
    ClockWord.AFTER_NOON: "pm p.m. p.m p 下午 午後 오후",
    ClockWord.HOUR_MARK: "h hr hrs Uhr uur ч 時 时 点 點 시",
    ClockWord.MINUTE_MARK: "分 분",
    ClockWord.UNCLEAR_PERIOD: "半 반",
}
_PERIODS = {"am": ClockWord.BEFORE_NOON, "morning": ClockWord.BEFORE_NOON, "night": ClockWord.UNCLEAR_PERIOD}
_UNITS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_MORE_UNITS = {"s": 1, "secs": 1, "mins": 60, "mn": 60, "hrs": 3600, "h": 3600}
_UNCOUNTED = "half quarter halb halbe demi demie media mezza meia quart cuarto 半 반".split()
# Hours from UTC. CST, IST, BST and AST are left out, since each is used for several.
_ZONE_NAMES = {
    "Z UT UTC GMT WET": 0,
    "CET MEZ WEST": 1, "CEST MESZ EET SAST": 2, "EEST MSK мск МСК": 3, "HKT SGT AWST": 8, "JST KST": 9,
    "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "EDT": -4, "EST CDT": -5, "MDT": -6, "MST PDT": -7, "PST AKDT": -8,
    "AKST": -9, "HST": -10,
}  # fmt: skip
_ZONE_WORDS = """time Pacific Eastern Central Mountain Atlantic Africa/ America/ Asia/ Australia/ Europe/ Ortszeit
    utc gmt cet cest edt cst cdt mst mdt pst pdt bst 北京时间 日本時間 当地时间 現地時間 현지시간 한국시간""".split()
_EPOCH = datetime(1970, 1, 1)


@cache
def clock_words(locale: "babel.Locale") -> Lexicon:
    periods = {
        spelled: _PERIODS.get(period.rstrip("12"), ClockWord.AFTER_NOON)
        for width in ("abbreviated", "wide")
        for period, name in locale.day_periods["format"][width].items()
        for spelled in (name, " ".join(name.split()))
        if period not in ("noon", "midnight")
    }
    periods |= {"a": ClockWord.BEFORE_NOON} if locale.language == "en" else {}
    return in_any_case(periods | {word: kind for kind, words in _CLOCK_WORDS.items() for word in words.split()})


@cache
def duration_units(locale: "babel.Locale") -> Lexicon:
    """Return the seconds in each unit. A word such as "half" is 0, and spoils the value. "And" is JOINS_UNITS."""
    units = dict.fromkeys(_UNCOUNTED, 0) | _MORE_UNITS
    for each in filter(None, (find_locale("en"), locale)):
        if conjunction := each.list_patterns["standard"]["2"].format("", "").strip():
            units.setdefault(conjunction, JOINS_UNITS)
        for unit, seconds in _UNITS.items():
            for patterns in each._data["unit_patterns"][f"duration-{unit}"].values():
                names = (re.fullmatch(r"\{0\}\s*(\S.*?)\.?", pattern) for pattern in patterns.values())
                units |= {name[1]: seconds for name in names if name}
    return in_any_case(units)


def zone_names(zone: ZoneInfo | None) -> Lexicon:
    """Minutes from UTC, with a bias. A named zone's own abbreviations win, and ET or CT is that zone itself."""
    names = {name: ZONE_BIAS + 60 * hours for spelled, hours in _ZONE_NAMES.items() for name in spelled.split()}
    names = in_any_case(dict.fromkeys(_ZONE_WORDS, OTHER_ZONE)) | names
    for month in (1, 7) if zone else ():
        moment = datetime(2024, month, 15, tzinfo=zone)
        if (name := moment.tzname() or "").isalpha():
            names[name] = ZONE_BIAS + (moment.utcoffset() or timedelta()) // timedelta(minutes=1)
            names |= {name[0] + "T": OWN_ZONE} if re.fullmatch("[ECMP]ST", name) else {}
    return names


def offset_in(zone: ZoneInfo, local_seconds: int) -> int | None:
    """None for a time that the clocks there skip or repeat."""
    local = _EPOCH + timedelta(seconds=local_seconds)
    earlier, later = zone.utcoffset(local), zone.utcoffset(local.replace(fold=1))
    return int(earlier.total_seconds()) if earlier is not None and earlier == later else None
