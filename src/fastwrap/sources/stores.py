"""Object stores and other file systems, through fsspec."""

import errno
import io
import re
from collections.abc import Callable
from typing import Any, TypeVar

from fastwrap.base.errors import FastwrapError
from fastwrap.base.retrying import RetryableError
from fastwrap.sources.locations import without_secrets
from fastwrap.sources.portions import Portion, UnreachableError, with_retries

Result = TypeVar("Result")

_VERSION_KEYS = ("ETag", "etag", "mtime", "LastModified", "Last-Modified", "blob_id")
_PLAIN_WORD = re.compile(r"(?:[A-Za-z][a-z']{0,15}|[A-Z]{1,4}|[0-9]{1,3}|\w+://\S+)[.,:]?")
_LARGEST_PORTION = 32 << 20  # it is held whole
_FINAL = FileNotFoundError | PermissionError | IsADirectoryError | NotADirectoryError | NotImplementedError | ValueError


def file_system(location: str) -> tuple[Any, str]:
    scheme = location.partition(":")[0]
    try:
        import fsspec

        system, path = fsspec.url_to_fs(location)
    except ImportError as error:
        remedy = "pip install 'fastwrap[remote]'" if error.name == "fsspec" else str(error)
        raise FastwrapError(f"{scheme}:// needs another package: {remedy}") from None
    except Exception as error:  # some connect at once
        is_unknown = isinstance(error, ValueError) and "not known" in str(error)
        raise FastwrapError(f"no store is known as {scheme}://" if is_unknown else _reason(error)) from None
    return system, path


def _reason(error: Exception) -> str:
    """A store's own words may quote a key or a signed URL, so only those of the plainest kind are passed on."""
    if isinstance(error, FileNotFoundError):
        return "no such bucket" if "bucket does not exist" in str(error) else "no such file"
    words = getattr(error, "strerror", None) or str(error)
    words = re.sub(r'"?(\w+://[^\s"]+)"?', lambda url: without_secrets(url[1]), words)
    is_plain = all(_PLAIN_WORD.fullmatch(word) for word in words.split())
    return words[:200] if words and is_plain else f"the store failed with {type(error).__name__}"


def attempted(action: Callable[[], Result]) -> Result:
    try:
        return action()
    except Exception as error:  # each file system has errors of its own
        is_final = isinstance(error, _FINAL) or re.search("Credentials|Validation", type(error).__name__) is not None
        is_final |= getattr(error, "errno", None) in (errno.ENOSPC, errno.EROFS)
        raise (UnreachableError if is_final else RetryableError)(_reason(error)) from None


def on_store(action: Callable[[], Result]) -> Result:
    return with_retries(lambda: attempted(action))


def stated_version(info: dict[str, Any]) -> str:
    return str(next((info[key] for key in _VERSION_KEYS if info.get(key)), ""))


def fresh_info(location: str) -> dict[str, Any]:
    system, path = file_system(location)
    system.invalidate_cache(path)
    info: dict[str, Any] = on_store(lambda: system.info(path))
    return info


def ask_store(location: str, wanted: range) -> Portion:
    """Raises RetryableError."""
    system, path = file_system(location)
    wanted = wanted[:_LARGEST_PORTION]

    def content() -> bytes:
        try:
            return bytes(system.cat_file(path, start=wanted.start, end=wanted.stop))
        except OSError as error:
            if error.errno == errno.EINVAL and system.size(path) <= wanted.start:
                return b""
            raise

    data = io.BytesIO(attempted(content))
    return Portion(data.read, data.close, wanted.start, wanted.start + len(data.getvalue()))
