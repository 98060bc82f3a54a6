"""The English words and phrases that preselect passages for the passage model."""

from collections.abc import Container, Iterator, Sequence

from novel2graph.document import Document, RecognizedEntities
from novel2graph.languages import load_word_list, load_word_table
from novel2graph.languages.passages import PassageRules, read_graded_classes, read_word_weights

MAX_MODIFIER_COUNT = 2
MAX_COMPLEMENT_LENGTH = 4

_ROLE_NOUNS = load_word_list("en", "occupations")
_FUNCTION_WORDS = load_word_list("en", "portrayal") | load_word_list("en", "speech_verbs")
_ARTICLES = frozenset({"a", "an", "the"})
_DETERMINERS = _ARTICLES | {"his", "her", "my", "our", "their", "your", "'s"}
_PREPOSITIONS = frozenset({"of", "at", "to", "in", "for", "on", "from"})


def find_words(document: Document, words: Container[str]) -> dict[int, str]:
    """Return the tokens of `document` that are in `words`, with their lower-case forms."""
    return {token: document.lower[token] for token in document.find_tokens(words)}


def find_role_phrases(entities: RecognizedEntities) -> Iterator[tuple[int, range]]:
    """Yield the head token and range of each occupation phrase outside the names of `entities`."""
    document = entities.document
    names = {token: span.tokens for span in entities.spans for token in span.tokens}
    # A compound has the meaning of its last part: "horse-dealer".
    compounds = {w for w in document.token_indices if "-" in w and w.split("-")[-1] in _ROLE_NOUNS}
    for head in document.find_tokens(_ROLE_NOUNS | compounds):
        sentence = document.get_sentence(head)
        if head in names or (head + 1 in sentence and document.lower[head + 1] in _ROLE_NOUNS):
            continue
        start = _find_phrase_start(document.lower, head, sentence)
        if document.lower[start] == "'s":
            start = names[start - 1].start if start - 1 in names else start + 1
        yield head, range(start, _find_phrase_stop(document.lower, head, sentence, names))


def _is_content_word(word: str) -> bool:
    return word[0].isalpha() and word not in _FUNCTION_WORDS


def _find_phrase_start(words: Sequence[str], head: int, sentence: range) -> int:
    """Return the index of the determiner in "a retired army surgeon", or `head` without one."""
    for index in range(head - 1, max(sentence.start, head - 1 - MAX_MODIFIER_COUNT) - 1, -1):
        if words[index] in _DETERMINERS:
            return index
        if not _is_content_word(words[index]):
            break
    return head


def _find_phrase_stop(
    words: Sequence[str], head: int, sentence: range, names: Container[int]
) -> int:
    """Return the index after the complement in "clerk at the bank", or after `head` without one."""
    start = head + 2
    if start >= sentence.stop or words[head + 1] not in _PREPOSITIONS:
        return head + 1
    has_determiner = words[start] in _DETERMINERS
    start = stop = start + has_determiner
    while stop < sentence.stop and stop in names:
        stop += 1
    if stop == start and (has_determiner or words[head + 1] == "of"):
        limit = min(sentence.stop, start + MAX_COMPLEMENT_LENGTH)
        while stop < limit and _is_content_word(words[stop]):
            if stop > start and words[stop].endswith(("ed", "ing", "ly")):
                break
            stop += 1
        # "A clerk in the employment" needs the words that follow.
        if stop < sentence.stop and (words[stop] == "of" or stop in names or stop - 1 in names):
            return head + 1
    is_incomplete = stop == start or (stop < sentence.stop and words[stop] == "'s")
    return head + 1 if is_incomplete else stop


RULES = PassageRules(
    relation_words=read_word_weights("en", "relation_words"),
    conduct_words={word: abs(float(grade)) for word, grade in load_word_table("en", "grades")}
    | read_word_weights("en", "feeling_words"),
    evidence_words=read_graded_classes("en", "evidence_words"),
    clause_delimiters=frozenset({",", ";", ":", "—"}),
    find_words=find_words,
    find_role_phrases=find_role_phrases,
)
