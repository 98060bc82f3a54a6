"""The callback through which the pipeline reports its current stage."""

from collections.abc import Callable
from typing import Literal

Stage = Literal["reading", "names", "speakers", "colours", "families", "writing"]
ProgressCallback = Callable[[Stage], None]


def ignore_progress(stage: Stage) -> None:
    """Discard `stage`. This is the default progress callback."""
