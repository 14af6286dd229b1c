"""The `method` of `fastwrap.learn` is a function from a `Task` to an `Induced`."""

from fastwrap.induction.search import Induced, Task

__all__ = ["Induced", "Task"]
