"""Adaptation of a finished page to the paper size and to greyscale."""

from dataclasses import replace

from novel2graph.output.drawing.marks import A4, Line, Mark, Page, Shape
from novel2graph.output.options import PageSize, PictureOptions

PAPER_SIZES: dict[PageSize, complex] = {"a4": A4, "letter": 612 + 792j, "a3": 842 + 1191j}
_LUMA_WEIGHTS = (0.299, 0.587, 0.114)  # ITU-R BT.601.
_INK_GAMMA = 1.4  # Darkens lines and text, as a photocopier loses thin, light strokes.
_BLUE_WEIGHTS = (0.0, 0.0, 1.0)  # Blue becomes lighter than red, which luma makes alike.


def get_layout_size(options: PictureOptions) -> complex:
    """Return the upright layout size for `options.page_size`. A3 is an enlargement of A4."""
    return PAPER_SIZES["letter"] if options.page_size == "letter" else A4


def adapt_page(page: Page, options: PictureOptions) -> Page:
    """Return `page` scaled to `options.page_size` and in `options.greyscale`, if they are set."""
    if page_size := options.page_size or ("a4" if options.view == "guide" else None):
        paper = PAPER_SIZES[page_size]
        if page.size.real > page.size.imag:
            paper = complex(paper.imag, paper.real)
        scale = min(paper.real / page.size.real, paper.imag / page.size.imag)
        page = replace(page, size=paper / scale, scale=scale)
    if options.greyscale:
        page = replace(page, marks=tuple(map(_convert_mark, page.marks)))
    return page


def _convert_mark(mark: Mark) -> Mark:
    if isinstance(mark, Line):
        mark = replace(mark, colour=_convert_colour(mark.colour, gamma=_INK_GAMMA))
    elif isinstance(mark, Shape):
        fill = _convert_colour(mark.fill, _BLUE_WEIGHTS if mark.character else _LUMA_WEIGHTS)
        mark = replace(mark, fill=fill, outline=_convert_colour(mark.outline))
    return replace(mark, text_colour=_convert_colour(mark.text_colour, gamma=_INK_GAMMA))


def _convert_colour(
    colour: str, weights: tuple[float, ...] = _LUMA_WEIGHTS, gamma: float = 1
) -> str:
    grey = sum(w * channel for w, channel in zip(weights, bytes.fromhex(colour[1:]), strict=True))
    return "#" + f"{round(255 * (grey / 255) ** gamma):02x}" * 3
