"""Rebuild the bundled fonts from Debian's `fonts-inter` and `fonts-noto-cjk`. See README.md."""

import sys
from collections.abc import Iterable
from pathlib import Path

from fontTools import subset
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont

OUTPUT_DIRECTORY = Path(__file__).parent
WESTERN = [(0x20, 0x7E), (0xA0, 0x17F), (0x2010, 0x2027), (0x2212, 0x2212)]
ALPHABETS = [*WESTERN, (0x180, 0x52F), (0x1E00, 0x1FFF), (0x2030, 0x205E), (0x20A0, 0x2193)]
CHINESE = [(0x25CB, 0x25CB), (0x25A1, 0x25A1), (0x3000, 0x30FF), (0x3400, 0x9FFF), (0xFF01, 0xFF65)]
SIMPLIFIED_FACE = 2  # It holds the traditional characters too.


def write_subset(
    source: Path, name: str, ranges: Iterable[tuple[int, int]], face: int = -1
) -> None:
    font = TTFont(source, fontNumber=face, recalcTimestamp=False)
    # Without kerning and ligatures, a line's width is the sum of its advance widths.
    options = subset.Options(layout_features=[], hinting=False, name_IDs=[0, 1, 2, 4, 6, 13, 14])
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=[code for low, high in ranges for code in range(low, high + 1)])
    subsetter.subset(font)
    # Every font gets the same line height, so that mixed scripts sit on the same lines.
    em, metrics = font["head"].unitsPerEm, font["OS/2"]
    font["hhea"].ascent = metrics.sTypoAscender = metrics.usWinAscent = round(0.96 * em)
    font["hhea"].descent = metrics.sTypoDescender = -round(0.24 * em)
    font["hhea"].lineGap = metrics.sTypoLineGap = 0
    metrics.usWinDescent = round(0.24 * em)
    if name.endswith(".woff2"):
        font.flavor = "woff2"
    else:
        convert_to_truetype(font)
    font.save(OUTPUT_DIRECTORY / name)


def convert_to_truetype(font: TTFont) -> None:
    """Convert the outlines of `font` to TrueType. matplotlib embeds other outlines as Type 3
    fonts, which many journals refuse, and the PDF writer embeds only TrueType.
    """
    max_error, glyphs = font["head"].unitsPerEm / 500, {}
    for name, outline in font.getGlyphSet().items():
        pen = TTGlyphPen(None)
        outline.draw(Cu2QuPen(pen, max_error, reverse_direction=True))
        glyphs[name] = pen.glyph(dropImpliedOnCurves=True)
    for table in {"CFF ", "VORG"} & set(font.keys()):
        del font[table]
    font.sfntVersion = "\0\1\0\0"
    builder = FontBuilder(font=font)
    builder.isTTF = True
    builder.setupGlyf(glyphs)
    builder.setupMaxp()
    for name, glyph in glyphs.items():
        font["hmtx"][name] = font["hmtx"][name][0], getattr(glyph, "xMin", 0)


def main(source_directory: Path) -> None:
    noto = source_directory / "noto" / "NotoSansCJK-Regular.ttc"
    write_subset(noto, "chinese.ttf", CHINESE, SIMPLIFIED_FACE)
    for name, style in [("regular", "Regular"), ("bold", "SemiBold")]:
        inter = source_directory / "inter" / f"Inter-{style}.otf"
        write_subset(inter, f"{name}.ttf", ALPHABETS)
        write_subset(inter, f"{name}.woff2", WESTERN)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
