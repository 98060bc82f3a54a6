import json
import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from review.replies import PromptReader
from review.stories import LIGHTHOUSE

from novel2graph import summarise
from novel2graph.model import Span
from novel2graph.review.options import DEFAULT_TOKENS
from novel2graph.review.prompt import Passage, build_prompts
from novel2graph.review.reply import CHANGE_TYPES, build_schema, find_replies, parse_changes
from novel2graph.review.validation import validate_changes

REPLY = {"id": "a1", "merges": [{"who": ["C1"], "quote": "she said, “no”, }"}]}


@pytest.fixture(scope="module", name="book")
def build_book():
    summary = summarise(text=LIGHTHOUSE)
    (prompt,) = build_prompts(summary, DEFAULT_TOKENS, is_spoiler_safe=False)
    return prompt, summary


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.text(), st.text(), st.sampled_from([None, 2]))
def test_reply_is_found_in_any_chatter(before, after, indent):
    text = json.dumps(REPLY, indent=indent, ensure_ascii=False)
    assert find_replies(f"{before}\n```json\n{text}\n```\n{after}") == [REPLY]


@pytest.mark.parametrize(
    "text",
    [
        "{“id”: “a1”, “merges”: [{“who”: [“C1”]}]}",
        '{"id": "a1",\xa0"merges": [{"who": ["C1",],},],}',
        '{"review": {"id": "a1", "merges": [{"who": ["C1"]}]}}',
        '{"note": "Done.", "id": "a1", "merges": [{"who": ["C1"]}]}',
    ],
)
def test_damaged_reply_is_read(text):
    (reply,) = find_replies(text)
    assert (reply["id"], reply["merges"]) == ("a1", [{"who": ["C1"]}])


@pytest.mark.parametrize("text", ["", "[]", '{"id": "a1"}', '{"merges": 3}', '{"merges":' * 5000])
def test_other_json_is_no_reply(text):
    assert find_replies(text) == []


def test_schema_meets_strict_mode():
    def check_schema(schema):
        if schema["type"] == "object":
            assert schema["required"] == list(schema["properties"])
            assert schema["additionalProperties"] is False
        for inner in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
            check_schema(inner)

    schema = build_schema("a1", has_descriptions=True)
    check_schema(schema)
    assert schema["required"] == ["id", *CHANGE_TYPES]


@pytest.mark.parametrize(
    ("section", "names", "quote", "fields", "reason"),
    [
        ("colours", ["Jasper Quill"], "robbed the widows", {"colour": "negative"}, None),
        ("colours", ["Jasper Quill"], "robbed the widows", {"colour": "red"}, "schema"),
        ("colours", ["C99"], "robbed the widows", {"colour": "negative"}, "nobody"),
        ("colours", ["Jasper Quill"], "Owen was kind", {"colour": "positive"}, "other people"),
        ("merges", ["Owen Finch", "Hugh Vane"], "Owen was kind", {}, "other people"),
        ("merges", ["Owen Finch", "Owen Finch"], "Owen was kind", {}, "schema"),
        ("noncharacters", ["Owen Finch"], "Owen was kind", {"passages": [0, 999]}, "no passage"),
        ("noncharacters", ["Owen Finch"], "Owen was kind", {"quote": "Owen is a ship"}, "quote"),
        ("noncharacters", ["Owen Finch"], "Owen was kind", {"quote": "Owen"}, "quote"),
        ("genders", ["Mr. Crane"], "Mr. Crane frowned", {"gender": "female"}, "titles"),
        ("names", ["Owen Finch"], "Owen was kind", {"name": "Ivy"}, "lacks"),
        ("missing", ["N1"], "Owen was kind", {"name": "Captain Nemo"}, "no person's"),
        ("missing", ["N1"], "Owen was kind", {"name": "he"}, "no person's"),
        ("descriptions", ["Owen Finch"], "Owen was kind", {"text": "kind " * 50}, "schema"),
        ("relations", ["Mr. Crane", "Owen Finch"], "You are late", {"kinds": ["master"]}, None),
        (
            "relations",
            ["Mr. Crane", "Owen Finch"],
            "You are late",
            {"kinds": ["parent"]},
            "kinship",
        ),
    ],
)
def test_change_needs_supporting_passages(book, section, names, quote, fields, reason):
    entry = PromptReader(book[0].text).build_change(names, quote) | fields
    accepted, dropped_counts = validate_changes(parse_changes({section: [entry]}), *book)
    assert len(accepted) == (reason is None) == 1 - dropped_counts.total()
    assert all(reason in message for message in dropped_counts)


def test_change_may_cite_any_member_of_a_merge(book):
    change = PromptReader(book[0].text).build_change
    reply = {
        "colours": [change(["Hugh Vane"], "robbed the widows", colour="negative")],
        "names": [change(["Hugh Vane"], "robbed the widows", name="Jasper Quill")],
    }
    assert not validate_changes(parse_changes(reply), *book).accepted
    reply["merges"] = [change(["Jasper Quill", "Hugh Vane"], "robbed the widows", "waved a pistol")]
    assert len(validate_changes(parse_changes(reply), *book).accepted) == 3


def test_merge_omits_an_uncited_member(book):
    prompt, summary = book
    passage = Passage(Span(0, 1), "Jasper was Hugh Vane all along.", frozenset())
    who = [PromptReader(prompt.text).labels[n] for n in ("Jasper", "Owen", "Hugh Vane")]
    changes = parse_changes({"merges": [{"who": who, "passages": [1], "quote": "all along"}]})
    (merge,), _ = validate_changes(changes, replace(prompt, passages={1: passage}), summary)
    assert [character.name for character in merge.characters] == ["Jasper Quill", "Hugh Vane"]


@pytest.mark.parametrize(
    ("text", "is_involved"),
    [
        ("It was Crane who rang the bell.", True),
        ("So the Cranes rang the bell.", True),
        ("Then old Silas rang the bell.", True),
        ("It was Mrs. Crane who rang the bell.", False),
        ("It was Martha Crane who rang the bell.", False),
        ("It was a crane that rang the bell.", False),
    ],
)
def test_part_of_a_name_involves_its_bearer(book, text, is_involved):
    prompt = replace(book[0], passages={1: Passage(Span(0, 1), text, frozenset())})
    who = [PromptReader(prompt.text).labels["Mr. Crane"]]
    entry = {"who": who, "passages": [1], "quote": "rang the bell", "colour": "neutral"}
    accepted, _ = validate_changes(parse_changes({"colours": [entry]}), prompt, book[1])
    assert bool(accepted) == is_involved


def test_guessed_reply_changes_nothing(book):
    prompt, generator = book[0], random.Random(0)
    entries = [
        {
            "who": [generator.choice(list(prompt.characters))],
            "passages": [generator.choice(list(prompt.passages))],
            "quote": generator.choice(list(prompt.passages.values())).text[:20],
            "colour": "negative",
        }
        for _ in range(100)
    ]
    accepted, dropped_counts = validate_changes(parse_changes({"colours": entries}), *book)
    assert (
        not accepted and dropped_counts["in an unreliable reply"] and dropped_counts.total() == 100
    )
