"""Paths and URLs as the user gives them, and as they may be shown."""

import os
import re

_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+://")
# A password may hold a / or a ? that its owner did not escape. A port is no password.
_USER = re.compile(r"(?<=://)(?:[^/:@\[]*:(?![0-9]*(?:[/?#]|$))[^@]*@)?(?:[^/?]*@)?")
# On these stores, a name before the @ is a container or a bucket.
_CONTAINER = re.compile(r"(?i)(?:abfss?|az|wasbs?|oci)://[^/:@]+@")
_SIGNATURE = re.compile(r"\?[^/]*=.*")
_STORE_SIGNATURE = re.compile(r"(?i)(?:^|&)(?:x-amz-signature|x-goog-signature|signature|sig)=")


def is_remote(location: str) -> bool:
    return _URL.match(location) is not None


def is_http(location: str) -> bool:
    return location[:8].lower().startswith(("http://", "https://"))


def without_secrets(location: str) -> str:
    """A file's name as it is written in rows and messages: no password, and no query."""
    if "://" not in location:
        return location
    bare = location if _CONTAINER.match(location) else _USER.sub("", location)
    return bare.partition("?")[0] if is_http(location) else _SIGNATURE.sub("", bare)  # elsewhere, a ? may be a glob's


def host_and_port(url: str) -> str:
    return re.split("[/?#]", _USER.sub("", url).partition("://")[2], maxsplit=1)[0].lower()


def split_suffix(location: str) -> tuple[str, str]:
    """Divide a store's URL into its address and what follows the path: a signature, or the store that holds it."""
    found = re.search(f"::[a-z]|{_SIGNATURE.pattern}", location)
    return (location[: found.start()], location[found.start() :]) if found else (location, "")


def unsigned(url: str, base: str | None) -> str:
    """A page's URL keeps its query, unless that is the base's or holds a store's signature."""
    address, _, query = url.partition("?")
    is_secret = _STORE_SIGNATURE.search(query) or (base and query == base.partition("?")[2])
    return address if is_secret else url


def printable(name: str) -> str:
    """A file name as valid Unicode."""
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")


def under(base: str | None, name: str) -> str:
    """Where a name leads from a folder or a URL. All that lies under a URL gets its password and its signature."""
    if not base:
        return name
    if not is_remote(base):
        return name if is_remote(name) else os.path.join(base, name)
    folder, mark, signature = base.partition("?")
    relative = name.removeprefix(without_secrets(folder).rstrip("/") + "/")
    if is_remote(relative):
        return name
    joined = f"{folder.rstrip('/')}/{relative.removeprefix('./').lstrip('/')}"
    return joined if "?" in relative else joined + mark + signature
