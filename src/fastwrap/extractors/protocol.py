"""All that a run knows of the thing that makes its rows, and all that that may ask of the run."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol, TypeVar, runtime_checkable

from fastwrap._core import PageBatch, RowBuffers
from fastwrap.base.events import Event, Fault
from fastwrap.base.limits import Limits
from fastwrap.base.schema import Schema
from fastwrap.sources.connections import ConnectionBudget
from fastwrap.sources.inputs import Input
from fastwrap.sources.selection import Selection

Result = TypeVar("Result")


class Task(NamedTuple):
    """Work that an extractor has set itself in place of a page. It is shared out as a page is."""

    source: str
    key: str  # the same on every run that would give the same rows
    size: int  # in bytes of input
    content: Any
    locations: tuple[str, ...] = ()  # one on each web server that the work may ask


Source = Input | Event | Task


class Preparation(Protocol):
    inputs: Sequence[Input | Fault]
    selection: Selection
    budget: ConnectionBudget
    shares_files: bool  # the workers see this machine's temporary files

    def sources(self) -> Iterator[Input | Event]:
        """For the run: the inputs, with live pages fetched, and with what `peek` took from a stream."""

    def peek(self) -> Iterator[Event]:
        """The first events of the inputs."""

    def scan(
        self, inputs: Sequence[Input | Fault], selection: Selection, digest: Callable[[PageBatch], Result]
    ) -> Iterator[Result | Fault]:
        """Read them on the workers, and give the digest of each batch, in order."""

    def map(self, function: Callable[..., Result], calls: Iterable[tuple[Any, ...]]) -> Iterator[Result]:
        """Make each call on a worker. One that crashes it is left out."""

    def show(self, progress: str) -> None: ...


class Extractor(ABC):
    """It is pickled for the workers."""

    least_shard_bytes = 4 << 20
    runs_only_kernels = False  # it uses no library that may have threads, so it is safe in a fork of any process
    # For a folder of wrappers, the schema of each. Unless they agree, its own has no keys.
    branches: Mapping[str, Schema] = MappingProxyType({})
    branches_agree = True

    @property
    def model(self) -> object:
        """The domain model that it follows, if any."""
        return None

    @abstractmethod
    def schema(self) -> Schema: ...

    @abstractmethod
    def identity(self) -> dict[str, object]:
        """All that decides its rows, so that a resumed run can tell whether it is the same."""

    @abstractmethod
    def extract(self, pages: PageBatch, rows: RowBuffers, first: int) -> int:
        """Add the rows of the pages from `first` on, or until `rows` is full. Return the next page's number."""

    def perform(self, task: Task, rows: RowBuffers) -> None:
        raise NotImplementedError

    @contextmanager
    def prepared(self, run: Preparation) -> Iterator[tuple["Extractor", Iterable[Source]]]:
        """The extractor for the workers and what they are to work on, after any look that it takes at the inputs."""
        yield self, run.sources()


@runtime_checkable
class Method(Protocol):
    """What `run` and `stream` take: a wrapper, or a reader with a domain model."""

    @property
    def limits(self) -> Limits: ...

    def __fastwrap_extractor__(self, rows: str | None, selection: Selection) -> tuple[Extractor, Selection]: ...
