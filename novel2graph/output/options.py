"""Picture options. Importing this module loads no drawing library."""

from dataclasses import dataclass
from typing import Literal, get_args

from novel2graph.errors import UsageError

View = Literal["summary", "family", "core", "guide"]
PageSize = Literal["a4", "letter", "a3"]
VIEWS: tuple[View, ...] = get_args(View)
PAGE_SIZES: tuple[PageSize, ...] = get_args(PageSize)
FORMATS = ("pdf", "svg", "png", "dot")


@dataclass(frozen=True, slots=True)
class PictureOptions:
    """`top` is the number of characters to draw, and `min_weight` the minimum relation weight.

    If None, each is chosen so that the page stays readable. If `page_size` is None, the page is A4
    and grows for a large cast; otherwise its content is scaled to fit.
    """

    top: int | None = None
    min_weight: float | None = None
    view: View = "summary"
    page_size: PageSize | None = None
    greyscale: bool = False

    def __post_init__(self) -> None:
        if self.top is not None and self.top < 1:
            raise UsageError(f"--top {self.top} would draw nobody. Give 1 or more.")
        if self.min_weight is not None and not self.min_weight >= 0:
            raise UsageError(f"--min-weight {self.min_weight} is no weight. Give 0 or more.")
        if self.view not in VIEWS:
            raise UsageError(f"there is no view {self.view!r}. Choose from {', '.join(VIEWS)}.")
        if self.page_size not in (None, *PAGE_SIZES):
            raise UsageError(
                f"there is no page size {self.page_size!r}. Choose from {', '.join(PAGE_SIZES)}."
            )


DEFAULT_OPTIONS = PictureOptions()
