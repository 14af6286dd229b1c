"""What one page may cost."""

from typing import NamedTuple

from fastwrap.base.errors import FastwrapError, PageError


class Limits(NamedTuple):
    """What one page may cost. A page that goes over a limit is refused with a `PageError`.

    Attributes:
        page_bytes: The size of the page after decompression. It can be raised to 512 MiB.
        depth: The nesting of elements in the page, and of objects in the output.
        attributes: The number of attributes on one tag.
        instances: The number of matches of all patterns on the page.
        work: Steps of work, each of a few nanoseconds.
    """

    page_bytes: int = 64 << 20
    depth: int = 4096
    attributes: int = 1024
    instances: int = 10_000_000
    work: int = 500_000_000

    def checked(self) -> "Limits":
        """Return the limits, or raise a `FastwrapError` if one of them is out of range."""
        for name, value, ceiling in zip(self._fields, self, _CEILINGS, strict=True):
            if not isinstance(value, int) or not 2 <= value <= ceiling:
                raise FastwrapError(f"the limit {name} must be a whole number from 2 to {ceiling:,}, not {value!r}")
        return self


DEFAULT_LIMITS = Limits()

# Offsets are 32 bits wide.
_CEILINGS = Limits(page_bytes=512 << 20, depth=1_000_000, attributes=1 << 30, instances=1 << 30, work=1 << 60)

_COMPLAINTS = {
    "page_bytes": "is larger than {:,} bytes",
    "depth": "is nested deeper than {:,} levels",
    "attributes": "has a tag with more than {:,} attributes",
    "instances": "gives more than {:,} instances",
    "work": "takes more than {:,} steps of work",
}


def over_limit(name: str, limit: int) -> PageError:
    complaint = _COMPLAINTS[name].format(limit)
    return PageError(f"the page {complaint}; raise the limit with --limit {name}=N or fastwrap.Limits({name}=N)")
