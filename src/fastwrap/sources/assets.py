"""The styles, fonts and images that were saved beside a page."""

from collections.abc import Iterable
from pathlib import Path

_TYPES = {
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".jpg": "image/jpeg",
    ".ico": "image/x-icon",
    **{f".{name}": f"image/{name}" for name in ("png", "jpeg", "gif", "webp", "avif", "bmp")},
    **{f".{name}": f"font/{name}" for name in ("woff", "woff2", "ttf", "otf")},
}


def saved_asset(
    path: Path, folders: Iterable[Path], most_bytes: int, *, scripts: bool = False
) -> tuple[bytes, str] | None:
    """Its content and media type. Nothing is read from outside the folders, also by way of a link."""
    try:
        path = path.resolve()
        kind = _TYPES.get(path.suffix.lower())
        is_allowed = (scripts or kind != _TYPES[".js"]) and any(map(path.is_relative_to, folders))
        if kind and is_allowed and path.is_file() and path.stat().st_size <= most_bytes:
            return path.read_bytes(), kind
    except (OSError, ValueError):
        pass
    return None
