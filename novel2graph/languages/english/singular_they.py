"""Find the pronoun that continues an English name, and tell singular "they" from the plural."""

from collections.abc import Iterator
from itertools import islice

from novel2graph.document import Document, ResolvedEntities
from novel2graph.languages import load_word_table
from novel2graph.languages.english.clauses import NOUNS, PRONOUNS, THEY_CASES, WORD_CLASSES
from novel2graph.languages.speech import PronounCue

MAX_PRONOUN_DISTANCE = 40  # Tokens, not counting quotations.
MAX_WINDOW_LENGTH = 150  # Tokens, counting quotations.
PLURAL_WORDS = frozenset(
    word for word, category in load_word_table("en", "number_cues") if category == "plural"
)
BODY_PARTS = frozenset(
    word for word, category in load_word_table("en", "number_cues") if category == "singular"
)


def find_next_pronoun(entities: ResolvedEntities, antecedent: range) -> PronounCue | None:
    """Return the next third-person pronoun of the paragraph, if only `antecedent` can supply it.

    Another person, a plural or a coordination ("Ann and Tom") leaves the pronoun ambiguous.
    """
    document = entities.document
    lower, sentence = document.lower, document.get_sentence(antecedent.start)
    paragraph = document.paragraphs[document.paragraph_indices[antecedent.start]]
    is_name = lower[antecedent.start] not in THEY_CASES
    if is_name and (
        "and" in lower[antecedent.stop : antecedent.stop + 1]
        or any(
            lower[index] in THEY_CASES or _is_other_referent(entities, index)
            for index in _select_voice(
                document, range(sentence.start, antecedent.start), antecedent
            )
        )
    ):
        return None
    following = _select_voice(document, range(antecedent.stop, paragraph.stop), antecedent)
    for index in islice(following, MAX_PRONOUN_DISTANCE):
        word = lower[index]
        if word in THEY_CASES:
            is_object = word == "them" and index in sentence
            if is_object or not PLURAL_WORDS.isdisjoint(lower[index + 1 : index + 3]):
                return None
            is_bound = index in sentence and THEY_CASES[word] != "subject" and is_name
            has_singular_part = word == "their" and not BODY_PARTS.isdisjoint(
                lower[index + 1 : index + 2]
            )
            return PronounCue(
                index, "nonbinary", is_bound or has_singular_part or word == "themself"
            )
        if word in PRONOUNS and PRONOUNS[word][0] == "third" and word != "him":
            gender, earlier = (
                PRONOUNS[word][1],
                lower[max(paragraph.start, index - MAX_WINDOW_LENGTH) : index],
            )
            has_rival = index not in sentence or word in ("he", "she")
            has_rival = has_rival and ("he" if gender == "male" else "she") in earlier
            return None if has_rival else PronounCue(index, gender, False)
        if _is_other_referent(entities, index):
            break
    return None


def _select_voice(document: Document, tokens: range, antecedent: range) -> Iterator[int]:
    """Yield the `tokens` that share the quotation of `antecedent`, or are narration as it is."""
    quote = document.quote_indices[antecedent.start]
    window = tokens[:MAX_WINDOW_LENGTH]
    return (index for index in window if document.quote_indices[index] == quote)


def _is_other_referent(entities: ResolvedEntities, index: int) -> bool:
    """Return whether token `index` is a person or a plural noun, which "they" may include."""
    lower = entities.document.lower
    word = lower[index]
    is_plural_noun = (
        word.endswith("s")
        and not word.endswith("ss")
        and (word[:-1] in NOUNS or WORD_CLASSES.get(lower[index - 1]) == "definite")
    )
    return (
        is_plural_noun
        or index in entities.mentions_by_token
        or word in PLURAL_WORDS
        or word in ("i", "he", "she", "him", "her")
        or (word in NOUNS and not {"the", "a"}.isdisjoint(lower[max(0, index - 2) : index]))
    )
