"""The settings that determine the analysis of a book."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from novel2graph.components.cooccurrence import parse_cooccurrence_rule
from novel2graph.errors import UsageError
from novel2graph.files import check_encoding

CHOICES = {
    "ner": ("builtin", "stanza", "bert"),
    "aliases": ("parts", "plain"),
    "sentiment": ("classifier", "vader"),
    "kinship": ("classifier", "bayes"),
}
METHODS: dict[str, dict[str, Any]] = {
    "default": {},
    "paper": {"ner": "stanza", "encoder": "use", "aliases": "plain"},
}


@dataclass(frozen=True)
class Settings:
    """The engine for each stage. `encoder=None` is the default of the book's language."""

    ner: str = "builtin"
    ner_model: str | None = None
    aliases: str = "parts"
    ties: str = "scene"
    encoder: str | None = None
    sentiment: str = "classifier"
    kinship: str = "classifier"
    classifiers: Path | None = None
    encoding: str | None = None
    read_all: bool = False

    @classmethod
    def from_method(cls, method: str = "default", **overrides: Any) -> Self:
        """Return the settings of `method`, updated with each of `overrides` that is not None."""
        _check_choice("method", method, tuple(METHODS))
        values = {name: value for name, value in overrides.items() if value is not None}
        for name in values.keys() & {"ner_model", "encoder"}:
            values[name] = os.fspath(values[name])
        if "classifiers" in values:
            values["classifiers"] = Path(values["classifiers"])
        return cls(**{**METHODS[method], **values})

    def __post_init__(self) -> None:
        for option, choices in CHOICES.items():
            _check_choice(option, getattr(self, option), choices)
        parse_cooccurrence_rule(self.ties)
        if self.ner_model and self.ner == "builtin":
            raise UsageError("--ner-model is for another name finder. Add --ner bert or stanza.")
        check_encoding(self.encoding)


def _check_choice(option: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise UsageError(f"--{option} {value}: no such choice. Use {' or '.join(choices)}.")
