"""Markdown, including Obsidian's extensions, converted to HTML. Ambiguous markup stays text."""

import html
import re
from collections import Counter

from markdown_it import MarkdownIt
from markdown_it.token import Token

from novel2graph.readers.draft import Draft, assemble_draft
from novel2graph.readers.formats.html import BLOCK_TAGS, parse_html

_FRONT_MATTER = re.compile(r"\s*+--- *\n((?:.*\n){1,200}?)(?:---|\.\.\.) *\n")
_YAML_FIELD = re.compile(r"""^["']?(\w[\w /-]{0,40})["']?:(?: +(.*)|$)((?:\n *- .*)*)""", re.M)
_YAML_CONTINUATION = re.compile(r"$|[ \t#]|- ")
# Without a key like these, the block is a scene of "Tess: hello" lines between two breaks.
_METADATA_KEY = re.compile(r"[a-z].*|(?i:title|author|tags|date|created|status|pov)\b.*|标题|作者")

_WITHIN_PARAGRAPH = r"(?!\n[ \t]*\n)"
# (pattern, replacement) pairs, applied in order before parsing.
_SUBSTITUTIONS = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        # Obsidian comments. A "%%" alone in its paragraph is a scene break.
        (rf"(?<![\d%])%%(?!%)(?:{_WITHIN_PARAGRAPH}(?!%%)[\s\S])++%%(?!%)", ""),
        (r"^%%(?!%| *\n *\n)(?:(?!%%|\n#+ )[\s\S])++(?<!\n\n)%% *$", ""),
        # HTML comments. Only one that starts a line can span paragraphs.
        (r"^ *<!--(?:(?!<!--|-->)[\s\S])*+-->", ""),
        (rf"<!--(?:{_WITHIN_PARAGRAPH}(?!<!--|-->)[\s\S])*+-->", ""),
        (r"^<(style|script)\b[^<>]*>(?:(?!</?\1|\n#+ )[\s\S])*+</\1>", ""),
        (r"<(?=[!?])", "&lt;"),  # The parser searches for the end of each in quadratic time.
        # Fenced plugin code is removed. Other fences, such as a "~~~" scene break, enclose story.
        (r"^```(?:dataview(?:js)?|mermaid|query|tasks|base)\n(?:(?!```|#+ ).*\n)*+``` *$", ""),
        (r"^ *(?:```+[\w-]*|~~~+) *$", ""),
        # Footnote definitions, references and inline footnotes.
        (r"^\[\^[\w-]{1,30}\]:.*(?:\n[ \ta-z].*)*|\[\^[\w-]{1,30}\]|\^\[[^\[\]\n]*\]", ""),
        (r"!\[\[[^\[\]\n]*\]\]", ""),  # ![[embed]]
        (r"\[\[(?:[^\[\]|\n]*\||[^\[\]|\n#]*/(?! ))?([^\[\]|\n]+)\]\]", r"\1"),  # [[target|label]]
        (r"(?<!=)==(?![=\s])([^=\n]+)(?<!\s)==(?!=)", r"\1"),  # ==highlight==
        (r"(?:^| )\^[A-Za-z0-9-]+ *$", ""),  # ^block-id
        (r"(?:^|(?<=[.!?”\"] ))(?:#(?:[a-z]|\w+/)[\w/-]*+ *+)++$", ""),  # #tag
        (r"^[a-z][\w-]*:: .*", ""),  # Dataview's "key:: value"
        (r"^(#.*) \{[#.-][^{}\n]*\}$", r"\1"),  # Pandoc's heading attributes
        (r"^(?:> ?){2,}", "> "),  # The parser discards text that is nested too deeply.
        # "[Tess]: hello" has the syntax of a link reference definition, but no URL.
        (r"^([ \t>]*)\[(?=[^\[\]]*\]:(?! *<?(?:\w+:\S|[#/]|\.\.?/|[\w/-]+\.[a-z])))", r"\1\\["),
        (r"^(?=#+ [a-z]\S* \S+ .*[.,”\"]$)", r"\\"),  # "# of coins was wrong." is no heading.
    )
]
_CALLOUT = re.compile(r"^> ?\[!([\w-]+)\][+-]? *(.*)((?:\n>.*)*)", re.MULTILINE)
_NOTE_CALLOUT = re.compile(
    r"(?i)todo|comment|abstract|summary|tldr|\S+ (?:author|note to self|a/n)"
)
_SETEXT_TITLE = re.compile(r"[^\n\"“]{0,80}[\w)]\**|(?:[A-Z\d]\S* ){1,8}[A-Z\d]\S*[.!?]")
_INLINE_TAGS = frozenset({
    "a", "b", "big", "br", "cite", "code", "del", "details", "em", "font", "i", "img", "ins",
    "mark", "rp", "rt", "ruby", "s", "small", "span", "strike", "strong", "sub", "summary", "sup",
    "tbody", "td", "th", "thead", "u",
})  # fmt: skip
_HTML_TAG = re.compile(r"""<(/?)(\w+)(?:\s+[\w:-]+=(?:"[^"]*"|'[^']*'|[^\s"'<>]+))*\s*/?>""")


def read_markdown(text: str) -> Draft:
    metadata, text = _split_front_matter(text)
    for pattern, replacement in _SUBSTITUTIONS:
        text = pattern.sub(replacement, text)
    # In a novel, "4. The Salt Road" is a heading and an indented line is a paragraph.
    parser = MarkdownIt("commonmark", {"breaks": True}).enable("strikethrough")
    parser.disable(["list", "code", "fence", "html_block"])
    tokens = parser.parse(_CALLOUT.sub(_convert_callout, text))
    _demote_scene_breaks(tokens)
    _escape_stray_tags(tokens)
    document = parse_html(parser.renderer.render(tokens, parser.options, {}))
    return assemble_draft(document.passages, metadata.get("title"), metadata.get("author"))


def _split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """Return the YAML front matter fields of `text` and the remaining text.

    A YAML parser would reject what people type, such as "title: Salt: A Novel".
    """
    match = _FRONT_MATTER.match(text)
    if not match:
        return {}, text
    fields = _YAML_FIELD.findall(match[1])
    lines = match[1].splitlines()
    if not any(_METADATA_KEY.fullmatch(key) for key, _, _ in fields) or not all(
        _YAML_FIELD.match(line) or _YAML_CONTINUATION.match(line) for line in lines
    ):
        return {}, text
    metadata = {
        key.lower(): " & ".join(
            item.strip(" \"'[]") for item in re.split(r"\n *- ", value + items) if item
        )
        for key, value, items in fields
    }
    return metadata, text[match.end() :]


def _convert_callout(match: re.Match[str]) -> str:
    """Return the callout `match` as a block quotation, or as an author's note if so labelled."""
    callout_type, title, body = match.groups()
    if _NOTE_CALLOUT.match(f"{callout_type} {title}"):
        return f'\n<div class="author-note">\n\n> {title}{body}\n\n</div>\n'
    return f"> {title}\n>{body}"


def _demote_scene_breaks(tokens: list[Token]) -> None:
    """Turn setext headings in `tokens` into paragraphs where the underline is a scene break."""
    for start, content, end in zip(tokens, tokens[1:], tokens[2:], strict=False):
        is_setext = start.type == "heading_open" and start.markup in ("-", "=")
        if is_setext and not _SETEXT_TITLE.fullmatch(content.content):
            start.tag = end.tag = "p"


def _escape_stray_tags(tokens: list[Token]) -> None:
    """Turn angle brackets in `tokens` into text ("<Title of a song>"), except formatting tags."""
    tags = [
        (child, _HTML_TAG.fullmatch(child.content))
        for token in tokens
        for child in token.children or []
        if child.type == "html_inline"
    ]
    tag_counts = Counter((match[1], match[2].lower()) for _, match in tags if match)
    for token, match in tags:
        name = match[2].lower() if match and not match[2].istitle() else ""
        is_balanced = tag_counts["", name] == tag_counts["/", name]
        if name not in _INLINE_TAGS and name not in BLOCK_TAGS:
            token.content = html.escape(token.content)
        elif not is_balanced and name not in ("br", "hr", "img"):
            token.content = ""
