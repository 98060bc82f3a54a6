"""Features for the classifier of the relation that a sentence states between two mentions.

The two are masked as FIRST and SECOND and all others as OTHER, so no name can be memorised.
"""

from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import cast

from novel2graph.components.relations.patterns import find_terms
from novel2graph.components.relations.records import Triple
from novel2graph.document import AnnotatedDocument, Mention
from novel2graph.languages.kin import KinRules
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.model import Kind

FIRST, SECOND, OTHER = "<1>", "<2>", "<3>"
NONE = "none"
REVERSED = " reversed"  # Ends the label of a one-way kind whose source is SECOND.
CONTEXT_MARGIN = 5  # Tokens before the first mention and after the second.
_USER_WORD_PREFIX = "taught:"


def mask_mentions(
    annotated: AnnotatedDocument, first: Mention, second: Mention, rules: KinRules
) -> list[str]:
    """Return the tokens around `first` and `second`, with every mention masked."""
    document = annotated.document
    sentence = document.get_sentence(first.tokens.start)
    start = max(sentence.start, first.tokens.start - CONTEXT_MARGIN)
    words: list[str] = []
    for token in range(start, min(sentence.stop, second.tokens.stop + CONTEXT_MARGIN)):
        word, mention = document.lower[token], annotated.mentions_by_token.get(token)
        mention = first if token in first.tokens else second if token in second.tokens else mention
        if mention is None or mention.kind == "role":
            words.append(word)
        elif token == mention.tokens[-1]:
            words.append(FIRST if mention == first else SECOND if mention == second else OTHER)
            words += [rules.genitive] * (word in rules.possessives)
        elif token == mention.tokens.start and word in rules.terms:  # her Aunt Ivy
            words.append(word)
    return words


def compute_sentence_features(
    words: Sequence[str], rules: KinRules, user_words: Collection[str] = ()
) -> dict[str, float]:
    """Return the positional unigrams, bigrams, trigrams and kinship term kinds of `words`."""
    first, second = words.index(FIRST), words.index(SECOND)
    start, stop = max(0, first - CONTEXT_MARGIN), second + CONTEXT_MARGIN + 1
    terms = {tokens.start: (tokens, term) for tokens, term in find_terms(words, rules)}
    names, delexicalised, last_stop = [], [], start
    for index, word in enumerate(words[start:stop], start):
        zone = "before" if index < first else "between" if index < second else "after"
        if index in terms:
            tokens, term = terms[index]
            role = f"{term.kind} {term.is_source}"
            last_stop = tokens.stop
            is_event = "event" in term.flags
            delexicalised.append(
                rules.separator.join(words[index:last_stop]) if is_event else "<kin>"
            )
            names += [f"kind {term.kind}", f"{zone} {role}", f"{zone} {delexicalised[-1]}"]
            names.append(f"{zone} {role} {rules.genitive in words[first + 1 : first + 2]}")
        elif index >= last_stop:
            delexicalised.append(word)
            names += [
                f"{zone} {word}",
                f"word {word}",
                *[_USER_WORD_PREFIX + word] * (word in user_words),
            ]
    delexicalised += ["<end>"] * (stop > len(words))
    names += [f"{one} {two}" for one, two in pairwise(delexicalised)]
    names += map(" ".join, zip(delexicalised, delexicalised[1:], delexicalised[2:], strict=False))
    names.append(f"apart {min(second - first, 9)}")
    return dict.fromkeys(names, 1.0)


@lru_cache(maxsize=2)
def get_user_words(classifier: FeatureClassifier) -> frozenset[str]:
    """Return the trigger words that `classifier` learned from a user's rows."""
    return frozenset(
        name.removeprefix(_USER_WORD_PREFIX)
        for name in classifier.columns
        if name.startswith(_USER_WORD_PREFIX)
    )


def parse_label(label: str, first: str, second: str) -> Triple:
    kind = cast(Kind, label.removesuffix(REVERSED))
    return (
        Triple.from_parts(second, kind, first)
        if label.endswith(REVERSED)
        else Triple.from_parts(first, kind, second)
    )
