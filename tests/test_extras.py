import shlex
import sys
import tomllib
from pathlib import Path

import pytest

from novel2graph.components.ner.bert import BertRecognizer
from novel2graph.components.ner.stanza import StanzaRecognizer
from novel2graph.errors import SetupError
from novel2graph.extras import EXTRAS, build_install_command
from novel2graph.ml.use import UseEncoder

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))[
    "project"
]


def iterate_requirements(extra):
    for requirement in PROJECT["optional-dependencies"][extra]:
        if requirement.startswith("novel2graph["):
            yield from iterate_requirements(
                requirement.removeprefix("novel2graph[").removesuffix("]")
            )
        else:
            yield requirement


@pytest.mark.parametrize("extra", EXTRAS)
def test_install_command_matches_pyproject_and_interpreter(extra):
    arguments = shlex.split(build_install_command(extra), posix=False)
    assert sys.executable in [word.strip('"') for word in arguments]
    libraries = arguments[-len(EXTRAS[extra]) :]
    assert sorted(libraries) == sorted(f'"{library}"' for library in iterate_requirements(extra))


@pytest.mark.parametrize(
    ("extra", "module", "create_engine"),
    [
        ("stanza", "stanza", lambda: StanzaRecognizer("en")),
        ("bert", "transformers", lambda: BertRecognizer("en")),
        ("use", "tensorflow_hub", UseEncoder),
    ],
)
def test_missing_library_raises_with_install_command(monkeypatch, extra, module, create_engine):
    monkeypatch.setitem(sys.modules, module, None)  # None in sys.modules makes the import fail.
    with pytest.raises(SetupError) as caught:
        create_engine()
    assert str(caught.value).endswith(f"Run: {build_install_command(extra)}")


def test_core_dependencies_exclude_deep_learning_frameworks():
    heavy = ("torch", "tensorflow", "stanza", "transformers", "keras", "jax")
    assert not [library for library in PROJECT["dependencies"] if library.startswith(heavy)]
