"""The pattern instance base: everything that a wrapper found on a page, written or not."""

from fastwrap._core import Engine, FlatPage, Instance
from fastwrap.base.events import Capture, Html
from fastwrap.plan.planner import Plan


class InstanceBase(dict[str, list[Instance]]):
    """The result of `Wrapper.instances`: a dict with the list of `Instance` objects for each pattern's name."""

    def __init__(
        self,
        plan: Plan,
        engine: Engine,
        page: Html | Capture | FlatPage,
        url: str | None = None,
        content_type: str | None = None,
    ):
        names = [*map(str, plan.pattern_numbers)]
        super().__init__(zip(names, engine.linked_instances(page, url, content_type, names), strict=True))

    def __repr__(self) -> str:
        return f"<InstanceBase {', '.join(f'{name}: {len(found):,}' for name, found in self.items())}>"
