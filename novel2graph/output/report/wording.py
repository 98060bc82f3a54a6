"""The words and rules with which the report's script words labels and descriptions."""

from typing import get_args

from novel2graph.languages.captions import load_captions
from novel2graph.languages.language import load_language
from novel2graph.model import (
    DIRECTED_KINDS,
    FAMILY_KINDS,
    Character,
    Gender,
    Kind,
    Relation,
    Summary,
)
from novel2graph.output import descriptions
from novel2graph.output.drawing.sociogram import format_relation_label
from novel2graph.output.report.volume import Data


def build_wording_data(summary: Summary) -> Data:
    """Return the captions, role nouns and punctuation for the language of `summary`."""
    rules = load_language(summary.locale).wording
    captions = {**load_captions(summary.locale), "role_of": rules.role_template}
    if summary.up_to:
        captions["spoilers"] = captions["spoilers_partial"]

    def has_label(kind: Kind) -> bool:
        relation, characters = Relation("", "", 0, kinds=(kind,)), {"": Character("", "", {}, 0)}
        return bool(format_relation_label(relation, characters, summary.locale))

    return {
        "captions": captions,
        "genders": get_args(Gender),
        "kinds": {
            kind: rules.roles[kind]._asdict()
            | {
                "isFamily": kind in FAMILY_KINDS,
                "isDirected": kind in DIRECTED_KINDS,
                "hasLabel": has_label(kind),
                "priority": descriptions.KINDS_BY_PRIORITY.index(kind),
            }
            for kind in get_args(Kind)
        },
        "wording": {
            "narrator": rules.narrator,
            "comma": rules.comma,
            "listComma": rules.list_comma,
            "lastComma": rules.last_comma,
            "semicolon": rules.semicolon,
            "maxRoleCount": descriptions.MAX_ROLE_COUNT,
            "maxNamesPerRole": descriptions.MAX_NAMES_PER_ROLE,
            "maxTraitCount": descriptions.MAX_TRAIT_COUNT,
        },
    }
