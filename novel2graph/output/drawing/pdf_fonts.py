"""Subsets of the bundled fonts, embedded as composite PDF fonts (ISO 32000-1, 9.7 and 9.10)."""

import hashlib
from itertools import batched

import uharfbuzz
from pydyf import PDF, Array, Dictionary, Object, Stream

from novel2graph.output.drawing.typography import get_glyph, load_font

_POSTSCRIPT_NAME_ID = 6
_ASCENT, _DESCENT, _CAP_HEIGHT = 960, -240, 730  # Per 1,000 em, in all the bundled fonts.
_MAX_CMAP_BLOCK_SIZE = 100
_TO_UNICODE = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <ffff> endcodespacerange
{blocks}
endcmap CMapName currentdict /CMap defineresource pop end end"""


class FontSubset:
    """The characters that a document sets in the bundled font `name`, with CIDs from 1."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._cids: dict[str, int] = {}

    def encode_text(self, text: str) -> str:
        """Add the characters of `text` to the subset, and return it as a PDF hex string."""
        cids = (self._cids.setdefault(character, len(self._cids) + 1) for character in text)
        return "<" + "".join(f"{cid:04x}" for cid in cids) + ">"

    def embed_subset(self, pdf: PDF) -> bytes:
        """Add the font's objects to `pdf`, and return a reference to its dictionary."""
        glyphs = [get_glyph(character, self._name == "bold") for character in self._cids]
        face, request = load_font(self._name).face, uharfbuzz.SubsetInput()
        request.unicode_set.update({glyph.code_point for glyph in glyphs})
        subset = uharfbuzz.subset(face, request)
        font, font_file = uharfbuzz.Font(subset), subset.blob.data
        glyph_ids = [0, *(font.get_nominal_glyph(glyph.code_point) for glyph in glyphs)]
        tag = "".join(chr(ord("A") + byte % 26) for byte in hashlib.sha256(font_file).digest()[:6])
        name = f"/{tag}+{face.get_name(_POSTSCRIPT_NAME_ID)}"
        descriptor = {
            "Type": "/FontDescriptor",
            "FontName": name,
            "Flags": 4,  # Symbolic: not limited to the standard Latin character set.
            "FontBBox": Array([0, _DESCENT, 1000, _ASCENT]),
            "ItalicAngle": 0,
            "Ascent": _ASCENT,
            "Descent": _DESCENT,
            "CapHeight": _CAP_HEIGHT,
            "StemV": 80,
            "FontFile2": add_object(pdf, Stream([font_file], {"Length1": len(font_file)}, True)),
        }
        cid_to_glyph_id = b"".join(glyph_id.to_bytes(2) for glyph_id in glyph_ids)
        cid_font = {
            "Type": "/Font",
            "Subtype": "/CIDFontType2",
            "BaseFont": name,
            "CIDSystemInfo": "<< /Registry (Adobe) /Ordering (Identity) /Supplement 0 >>",
            "FontDescriptor": add_object(pdf, Dictionary(descriptor)),
            "W": Array([1, Array(round(1000 * glyph.width) for glyph in glyphs)]),
            "CIDToGIDMap": add_object(pdf, Stream([cid_to_glyph_id], compress=True)),
        }
        composite_font = {
            "Type": "/Font",
            "Subtype": "/Type0",
            "BaseFont": name,
            "Encoding": "/Identity-H",
            "DescendantFonts": Array([add_object(pdf, Dictionary(cid_font))]),
            "ToUnicode": add_object(pdf, Stream([self._build_unicode_map()], compress=True)),
        }
        return add_object(pdf, Dictionary(composite_font))

    def _build_unicode_map(self) -> str:
        """Return the CMap that makes text searchable, even where its glyph is a box."""
        entries = (
            f"<{cid:04x}> <{character.encode('utf-16-be').hex()}>\n"
            for character, cid in self._cids.items()
        )
        blocks = (
            f"{len(block)} beginbfchar\n{''.join(block)}endbfchar"
            for block in batched(entries, _MAX_CMAP_BLOCK_SIZE, strict=False)
        )
        return _TO_UNICODE.format(blocks="\n".join(blocks))


def add_object(pdf: PDF, pdf_object: Object) -> bytes:
    """Add `pdf_object` to `pdf` as an indirect object, and return its reference."""
    pdf.add_object(pdf_object)
    return bytes(pdf_object.reference)
