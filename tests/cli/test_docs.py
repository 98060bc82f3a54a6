"""Tests of the documentation.

The `sh` and `python` blocks of each page run in order, beside a copy of the samples. Of an
`sh` block, only the lines that start with `novel2graph` run. The line before a block may say
`<!-- not run: why -->`, or `<!-- file: NAME -->` to have the block saved under that name.
"""

import argparse
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from novel2graph import cli, summarise
from novel2graph.api.summaries import Options
from novel2graph.corrections import parsing
from novel2graph.result import to_json

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(?:^<!-- (.*) -->\n)?^```(\w*)\n((?:.*\n)*?)```$", re.MULTILINE)


def read_page(page):
    return (ROOT / page).read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
@pytest.mark.extras  # For its time: the pages train a classifier and draw every figure.
def test_documented_examples_run(page, capsys):
    for directory in ("series", "training_data"):
        shutil.copytree(ROOT / directory, directory)
    namespace = {}
    for note, language, code in BLOCK.findall(read_page(page)):
        if note.startswith("not run: "):
            continue
        if note.startswith("file: "):
            Path(note.removeprefix("file: ")).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        elif language == "sh":
            for line in re.findall(r"^novel2graph (.*)", code.replace("\\\n", ""), re.MULTILINE):
                words = shlex.split(line, comments=True)
                jobs_option = [] if {"train", "cache", "--jobs"} & {*words} else ["--jobs", "1"]
                status = cli.main([*words, *jobs_option])
                stderr = capsys.readouterr().err
                assert status == 0 and "nobody is called" not in stderr, f"{line}\n{stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_link_targets_exist(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", read_page(page)):
        path = page.parent / target if target else page
        assert path.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", read_page(path), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def list_options(parser):
    for action in parser._actions:
        yield from (option for option in action.option_strings if option.startswith("--"))
        if isinstance(action, argparse._SubParsersAction):
            for inner in action.choices.values():
                yield from list_options(inner)


@pytest.mark.parametrize("name", [None, *cli.COMMANDS])
def test_every_command_and_option_is_documented(name):
    manual = "".join(map(read_page, PAGES))
    assert f"novel2graph {name or 'BOOK'}" in manual
    assert set(list_options(cli.build_parser(name))) <= set(re.findall(r"--[a-z-]+", manual))


def collect_keys(value):
    if isinstance(value, list):
        return {key for item in value for key in collect_keys(item)}
    if isinstance(value, dict):
        free_form = ("aliases", "doubtful_merges")
        inner = [item for key, item in value.items() if key not in free_form]
        return {key.partition(":")[0] for key in value} | collect_keys(inner)
    return set()


def test_every_key_and_keyword_is_documented():
    expected = {
        "docs/result.md": collect_keys(json.loads(to_json(summarise("harbour.txt"))))
        - {"novel2graph"},
        "docs/cast.md": {*parsing._CHARACTER_KEYS, *parsing._RELATION_KEYS},
        "docs/api.md": set(Options.__annotations__),
    }
    for page, keys in expected.items():
        assert keys <= set(re.findall(r"`([\w-]+)", read_page(page))), page
