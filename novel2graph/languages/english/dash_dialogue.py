"""Separate speech from tags in a paragraph that opens with a dash: —Come in, said Ann. Sit down."""

from collections.abc import Iterator, Sequence
from functools import cache

from novel2graph.languages import load_word_list, load_word_table

TAG_BOUNDARIES = frozenset([*",!?—", "..."])  # A tag follows one of these.
SENTENCE_ENDS = frozenset(".!?")
DETERMINERS = frozenset(["the", "a", "an", "her", "his", "my", "their"])
MAX_SUBJECT_LENGTH = 4


@cache
def _load_word_classes() -> dict[str, str]:
    classes = {row[0]: row[1] for row in load_word_table("en", "clause_words")}
    return classes | {row[0]: "speech" for row in load_word_table("en", "speech_verbs")}


def find_dash_speeches(
    words: Sequence[str], paragraph: range, is_first_person: bool
) -> Iterator[range]:
    """Yield the speech before the tag of `paragraph`, and the speech that resumes after it.

    Unless `is_first_person`, "I said" is part of the speech.
    """
    pronouns = {"he", "she", "they", *["I"] * is_first_person}
    for index in paragraph[2:]:
        if words[index - 1] not in TAG_BOUNDARIES:
            continue
        clause = words[index : min(paragraph.stop, index + MAX_SUBJECT_LENGTH + 5)]
        if _is_tag([*clause, ".", ".", "."], pronouns):
            is_dashed = words[index - 1] == "—"
            yield range(paragraph.start, index - is_dashed)
            if speech := _find_resumed_speech(words, range(index, paragraph.stop), is_dashed):
                yield speech
            return
    yield paragraph


def _is_tag(words: Sequence[str], pronouns: set[str]) -> bool:
    """Return whether `words` open with a tag, as opposed to reported speech: "she said it was"."""
    classes = _load_word_classes()
    if classes.get(words[0]) == "speech" and not words[0].endswith("ing") and words[0] != "say":
        is_plain = words[0] in load_word_list("en", "saying")
        return words[1] in pronouns or words[1].istitle() or (is_plain and words[1] in DETERMINERS)
    verb = next(
        (
            i
            for i, word in enumerate(words[: MAX_SUBJECT_LENGTH + 1])
            if classes.get(word) == "speech"
        ),
        0,
    )
    subject = [word for word in words[:verb] if word.istitle() or not word.endswith("ly")]
    if not subject or not all(word[0].isalpha() for word in subject):
        return False
    is_subject = (
        (len(subject) == 1 and subject[0] in pronouns)
        or (subject[0] in DETERMINERS and classes.keys().isdisjoint(subject[-1:]))
        or (subject[-1].istitle() and subject[0].istitle() and subject[0].lower() not in classes)
    ) and (subject[-1] in pronouns or subject[-1] not in ("I", "You", "We", "It"))
    following, after = words[verb + 1 : verb + 3]
    is_addressee = following in ("her", "him", "me", "them") or following.istitle()
    return is_subject and (
        not following[0].isalnum()
        or (
            following.endswith(("ly", "ing"))
            and following not in ("nothing", "something", "anything", "everything")
        )
        or following in ("and", "as", "again", "back", "out")
        or classes.get(following) in ("goal", "preposition")
        or (is_addressee and not after[0].isalnum())
    )


def _find_resumed_speech(words: Sequence[str], rest: range, is_dashed: bool) -> range:
    """Return the tokens of `rest` after its tag, which ends at a dash or else with its sentence."""
    terminators = {"—"} if is_dashed and "—" in words[rest.start : rest.stop] else SENTENCE_ENDS
    for index in rest[:-1]:
        following = words[index + 1]
        is_new_clause = words[index] == "," and following in ("I", "you", "we", "it", "but")
        if words[index] in terminators or words[index] == "—" or (is_new_clause and not is_dashed):
            start = next(
                (i for i in range(index + 1, rest.stop) if words[i][0].isalnum()), rest.stop
            )
            return range(start, rest.stop)
    return range(0)
