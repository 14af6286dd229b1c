"""Lets the workers write the bulk of a local output file, so that its bytes never pass through the main process.

Where a shard's rows belong is known only when the shards before it are done. So a worker first *stages* each large
piece of output in a file of its own. The main process leaves a gap for the piece, and a worker then *places* it there.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, NamedTuple

from fastwrap.sinks.files import start_flushing, writing

_LEAST_STAGED_BYTES = 64 << 10  # a smaller piece is cheaper to send through the worker's pipe
_COPY_BYTES = 256 << 10


@dataclass(frozen=True)
class StagedPiece:
    path: str
    size: int

    def __len__(self) -> int:
        return self.size


Piece = bytes | bytearray | StagedPiece


def staged(folder: str | None, data: bytes | bytearray) -> Piece:
    """Move the data to a file in the folder. Without a folder, or if the data is small, return it as it is."""
    if folder is None or len(data) < _LEAST_STAGED_BYTES:
        return data
    with writing(f"to {os.path.dirname(folder)}"):
        descriptor, path = tempfile.mkstemp(dir=folder)
        with open(descriptor, "wb") as file:
            file.write(data)
    return StagedPiece(path, len(data))


@contextmanager
def staging_folder_for(path: str) -> Iterator[str]:
    """Make a hidden folder beside an output file, and remove it in the end."""
    with writing(path):
        parent, name = os.path.split(path)
        folder = tempfile.mkdtemp(".partial", f".{name[:200]}.", os.path.realpath(parent))
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


class Placement(NamedTuple):
    """A job for a worker: to copy staged pieces into their gaps. It can be done again if the worker dies."""

    name: str  # of the output, for messages
    path: str
    pieces: dict[int, StagedPiece]  # by offset

    def carry_out(self) -> None:
        with writing(self.name), open(self.path, "r+b") as output:
            for offset, piece in self.pieces.items():
                output.seek(offset)
                with open(piece.path, "rb", buffering=0) as source:
                    shutil.copyfileobj(source, output, _COPY_BYTES)
                if output.tell() != offset + piece.size:
                    raise OSError(f"{piece.path} was changed during the run")
            start_flushing(output, min(self.pieces), output.tell())
            for piece in self.pieces.values():
                os.unlink(piece.path)


class PieceWriter:
    """Writes pieces to a file in order, and leaves a gap for each one that is staged."""

    def __init__(self, file: IO[bytes]):
        self._file = file
        self._gaps: dict[int, StagedPiece] = {}

    def write(self, piece: Piece) -> None:
        if isinstance(piece, StagedPiece):
            self._gaps[self._file.tell()] = piece
            self._file.seek(piece.size, os.SEEK_CUR)
        else:
            self._file.write(piece)

    def flush(self) -> None:
        self._file.flush()

    def take_placement(self, name: str) -> Placement | None:
        """Return the job that fills the gaps left since the last call, or None if there are none."""
        gaps, self._gaps = self._gaps, {}
        return Placement(name, os.path.realpath(self._file.name), gaps) if gaps else None
