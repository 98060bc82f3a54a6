"""Detection of plays, in which a speaker label and its speech form one paragraph."""

import re
from collections import Counter

from novel2graph.languages.headings import HeadingRules
from novel2graph.readers.draft import Block
from novel2graph.readers.headings import match_numbered_heading

_SPEAKER_LABEL = re.compile(r"[A-Z][A-Z’' ]{1,30}(?:\. [A-Z][A-Z’' ]{1,30})?(?:[.:](?=\s|$)|$)")


def is_play(prefixes: list[str]) -> bool:
    """Return whether a third of the paragraph `prefixes` are recurring labels like "NURSE."."""
    labels = Counter(match[0] for prefix in prefixes if (match := _SPEAKER_LABEL.match(prefix)))
    return sum(count for count in labels.values() if count > 1) > len(prefixes) / 3


def join_speaker_labels(text: str, blocks: list[Block], rules: HeadingRules) -> list[Block]:
    """Return `blocks` with each standalone speaker label merged into the next block."""
    prefixes = [text[block.start : min(block.end, block.start + 70)] for block in blocks]
    if not is_play(prefixes):
        return blocks
    prefix_counts = Counter(prefixes)
    joined: list[Block] = []
    has_pending_label = False
    for block, prefix in zip(blocks, prefixes, strict=True):
        if has_pending_label and not block.level:
            joined[-1] = Block(joined[-1].start, block.end)
            has_pending_label = False
        else:
            joined.append(block)
            has_pending_label = (
                bool(_SPEAKER_LABEL.fullmatch(prefix))
                and not match_numbered_heading(prefix, rules)
                and (prefix_counts[prefix] > 1 or prefix[-1] in ".:")
            )
    return joined
