"""Language-specific wording for relation labels and character descriptions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, cast

from novel2graph.languages import load_word_table
from novel2graph.model import Gender, Kind, LanguageCode

GENDERS: tuple[Gender, ...] = ("female", "male", "unknown")  # Those that a noun can have.


class RoleWords(NamedTuple):
    """The words for a relation's source, its target and the relation itself, by gender."""

    source: Mapping[Gender, str]
    target: Mapping[Gender, str]
    relation: Mapping[Gender, str]


@dataclass(frozen=True)
class WordingRules:
    roles: Mapping[Kind, RoleWords]
    role_template: str  # "{role} of {names}"
    narrator: str
    comma: str
    last_comma: str  # " and "
    semicolon: str
    list_comma: str = ", "  # Between names.

    def convert(self, convert_text: Callable[[str], str]) -> Self:
        """Return these rules with `convert_text` applied to the roles and the narrator."""
        roles = {
            kind: RoleWords(*({g: convert_text(w) for g, w in cell.items()} for cell in words))
            for kind, words in self.roles.items()
        }
        return replace(self, roles=roles, narrator=convert_text(self.narrator))


def read_roles(language: LanguageCode) -> dict[Kind, RoleWords]:
    """Return the role words of `language`, from rows of a kind and "female/male/neutral" cells."""
    return {
        cast(Kind, kind): RoleWords(*map(_parse_role_cell, cells))
        for kind, *cells in load_word_table(language, "kin-roles")
    }


def _parse_role_cell(cell: str) -> dict[Gender, str]:
    female, male, neutral = cell.split("/")
    return {"female": female, "male": male, "nonbinary": neutral, "unknown": neutral}
