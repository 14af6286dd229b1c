"""A temporary folder that goes away even if this process is killed outright."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

# It waits for the end of its input, which comes when this process ends in any way.
_REMOVER = 'read -r _; rm -rf -- "$0"'


@contextmanager
def scratch_folder() -> Iterator[str]:
    with TemporaryDirectory(prefix="fastwrap-") as folder:
        remover = subprocess.Popen(
            ["/bin/sh", "-c", _REMOVER, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        with remover:
            try:
                yield folder
            finally:
                remover.kill()
