"""Stored JSON results."""

import json

from cli.sample_books import FIXTURES

from novel2graph import summarise
from novel2graph.result import from_json, to_json


def test_result_with_empty_name_is_refused_with_its_path(command):
    status, _, error = command("--format svg", FIXTURES / "result-empty-name.json")
    assert status == 1 and "non-blank string - at `$.characters[0].name`" in error


def test_skipped_ranges_are_stored_as_objects():
    result = summarise("harbour.txt")
    start, end, reason = json.loads(to_json(result))["skipped"][0].values()
    assert (result.text[start:end].strip(), reason) == ("Chapter 1", "heading")
    assert from_json(to_json(result)).skipped == result.skipped


def test_released_result_is_rewritten_with_only_the_new_keys():
    original = (FIXTURES / "released" / "result.json").read_bytes()
    rewritten = to_json(from_json(original))
    for line in (
        b'  "up_to": null,\n',
        b'  "skipped": [],\n',
        b'  "traditional": false,\n',
        b'  "references": [],\n',
        b', "occupation": "", "description": ""',
        b', "doubtful_merges": {}',
        b', "reviewed": []',
        b', "pinned": false',
        b',\n  "corrections": {}',
    ):
        rewritten = rewritten.replace(line, b"")
    assert rewritten.splitlines() == original.splitlines()
