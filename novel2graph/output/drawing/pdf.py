"""The PDF writer, and PNG rasterised from its output. Neither uses a system font or text engine."""

import io
import unicodedata
import warnings
from collections.abc import Sequence
from itertools import groupby

from pydyf import PDF, Array, Dictionary, Stream, String

from novel2graph.output.drawing.marks import Page, Text
from novel2graph.output.drawing.pdf_fonts import FontSubset, add_object
from novel2graph.output.drawing.primitives import (
    BASELINE_OFFSET,
    DASH_LENGTH,
    VectorPath,
    build_groups,
)
from novel2graph.output.drawing.typography import get_glyph, measure_text, sanitise_text
from novel2graph.pdfium_lock import PDFIUM_LOCK

CREATOR = "novel2graph"
PNG_DPI = 200
MAX_PNG_PIXELS = 6000  # Per side. A poster of hundreds of nodes would exhaust memory at PNG_DPI.


def render_pdf(pages: Sequence[Page]) -> bytes:
    """Return one PDF of `pages`. It has no date, so equal pages give equal bytes."""
    pdf, resources, output = PDF(), Dictionary(), io.BytesIO()
    pdf.info.update(Creator=String(CREATOR), Title=String(sanitise_text(pages[0].title)))
    fonts: dict[str, FontSubset] = {}
    resources_reference = add_object(pdf, resources)
    for page in pages:
        entries = {
            "Type": "/Page",
            "Parent": pdf.pages.reference,
            "MediaBox": Array([0, 0, *page.paper_size]),
            "Resources": resources_reference,
            "Contents": add_object(pdf, _build_content(page, fonts)),
        }
        pdf.add_page(Dictionary(entries))
    resources["Font"] = Dictionary({name: font.embed_subset(pdf) for name, font in fonts.items()})
    pdf.write(output)
    return output.getvalue()


def render_png(page: Page) -> bytes:
    import pypdfium2
    from PIL.PngImagePlugin import PngInfo

    scale = min(PNG_DPI / 72, MAX_PNG_PIXELS / max(page.paper_size))
    pdf, metadata, output = render_pdf([page]), PngInfo(), io.BytesIO()
    with PDFIUM_LOCK, pypdfium2.PdfDocument(pdf) as document:
        bitmap = document[0].render(scale)
        image = bitmap.to_pil()  # A copy, because the bitmap is BGR.
        bitmap.close()
    metadata.add_text("Software", CREATOR)
    image.save(output, "PNG", pnginfo=metadata, dpi=(72 * scale,) * 2, compress_level=3)
    return output.getvalue()


def _build_content(page: Page, fonts: dict[str, FontSubset]) -> Stream:
    """Return the content stream of `page`, and add the characters that it uses to `fonts`."""
    content, characters = Stream(compress=True), set[str]()
    content.set_matrix(page.scale, 0, 0, -page.scale, 0, page.paper_size[1])  # PDF's y points up.
    for group in build_groups(page):
        for path in group.paths:
            _draw_path(content, path)
        for text in group.texts:
            characters.update(_draw_text(content, text, fonts))
    if missing := sorted(c for c in characters if get_glyph(c, False).code_point != ord(c)):
        listed = ", ".join(f"{character} (U+{ord(character):04X})" for character in missing[:5])
        ellipsis = ", ..." if len(missing) > 5 else ""
        warnings.warn(
            f"{sanitise_text(page.title)}: the bundled fonts lack {listed}{ellipsis}, "
            "so PDF and PNG show boxes there. SVG and HTML use your browser's fonts.",
            stacklevel=2,
        )
    return content


def _draw_path(content: Stream, path: VectorPath) -> None:
    if path.fill:
        _set_colour(content, path.fill)
    if path.stroke:
        _set_colour(content, path.stroke, stroke=True)
        content.set_line_width(round(path.stroke_width, 2))
        content.set_dash([DASH_LENGTH] * 2 if path.dashed else [], 0)
    operators = {"M": "m", "L": "l", "C": "c", "Z": "h"}
    for command, points in path.segments:
        operands = "".join(f"{point.real:.2f} {point.imag:.2f} " for point in points)
        content.stream.append(operands + operators[command])
    if path.fill and path.stroke:
        content.fill_and_stroke()
    elif path.fill:
        content.fill()
    else:
        content.stroke()


def _draw_text(content: Stream, text: Text, fonts: dict[str, FontSubset]) -> str:
    """Draw `text` as one run for each font, and return the string that was drawn."""
    # The fonts have no mark positioning, so accents must be precomposed.
    string = unicodedata.normalize("NFC", sanitise_text(text.string))
    indent = measure_text(string, text.font_size, text.bold) / 2 if text.centred else 0
    origin = text.position + complex(-indent, BASELINE_OFFSET * text.font_size)
    _set_colour(content, text.text_colour)
    content.begin_text()
    content.set_text_matrix(1, 0, 0, -1, round(origin.real, 2), round(origin.imag, 2))
    for name, run in groupby(string, lambda character: get_glyph(character, text.bold).font_name):
        content.set_font_size(name, text.font_size)
        content.show_text(fonts.setdefault(name, FontSubset(name)).encode_text("".join(run)))
    content.end_text()
    return string


def _set_colour(content: Stream, colour: str, stroke: bool = False) -> None:
    content.set_color_rgb(*(channel / 255 for channel in bytes.fromhex(colour[1:])), stroke)
