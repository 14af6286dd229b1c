"""Generators, servers, the corpus and its metrics. `tests`, `bench`, `training` and `fuzz` share them from here."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EXAMPLE_MODELS = ROOT / "examples" / "models"
