"""Score the antecedents of an anaphor from the words around both, with all genders masked.

The masking makes any novel training data: see `training/pronoun_context.py`.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from novel2graph.components.coreference.attributes import FORM_IDS, SYNTACTIC_ROLE_IDS, Discourse
from novel2graph.components.coreference.references import NO_INDEX
from novel2graph.languages.language import load_language
from novel2graph.ml.dense import compute_softmax
from novel2graph.ml.features import FeatureArrays, stack_features
from novel2graph.ml.weights import Array, ModelCard, load_weights, save_weights
from novel2graph.model import LanguageCode

CONTEXT_MODEL_NAME = "pronoun-context-en"
WINDOW_SIZE = 4  # Tokens on each side of a reference.
FLAGS = ("is_quoted", "is_tag_subject", "is_first_in_sentence", "possesses_noun")
# Embedding rows: each form and syntactic role, each set of FLAGS, an unknown word, the vocabulary.
FLAG_OFFSET = len(FORM_IDS) * len(SYNTACTIC_ROLE_IDS)
UNKNOWN_ID = FLAG_OFFSET + 2 ** len(FLAGS)
NAME_MASK, NOUN_MASK = "<name>", "<noun>"
PRONOUN_MASKS = {"she": "he", "her": "him", "his": "him", "hers": "him", "herself": "himself"}
PAIR_SIZE = 32  # Hidden units for a pair. The rest of each vector is for a dot product.


@dataclass(frozen=True, eq=False, repr=False)
class ContextModel:
    """`vocabulary` gives the embedding row of each masked word in `parameters`."""

    vocabulary: Mapping[str, int]
    parameters: Mapping[str, Array]

    def encode_references(self, discourse: Discourse) -> Array:
        """Return the vectors of each reference in `discourse`, as `encode_contexts` does."""
        words, token_ids = mask_words(discourse)
        rows = np.array([self.vocabulary.get(word, UNKNOWN_ID) for word in words], np.int32)
        return encode_contexts(self.parameters, build_contexts(discourse, rows[token_ids]))

    def compute_features(
        self, discourse: Discourse, vectors: Array, anaphors: Array, candidates: Array
    ) -> FeatureArrays:
        """Return the probability of each of `candidates`, whose column 0 means no antecedent."""
        antecedents = candidates[:, 1:]
        pairs = compute_pair_inputs(discourse.attributes, anaphors, antecedents)
        logits = compute_context_logits(self.parameters, vectors, anaphors, antecedents, pairs)
        padded = np.zeros(candidates.shape, np.float32)
        padded[:, 1:] = np.where(antecedents == NO_INDEX, -np.inf, logits)
        probabilities = compute_softmax(padded)
        return {
            "context_probability": probabilities,
            "log_context_probability": np.log(probabilities + 0.01) / 2,
            "context_logit": padded.clip(-8, 8) / 4,
            "null_context_probability": probabilities[:, :1],
        }

    def save(self, path: Path, card: ModelCard) -> None:
        save_weights(path, {"vocabulary": self.vocabulary}, self.parameters, card)

    @classmethod
    def load(cls, path: Path) -> Self:
        header, parameters = load_weights(path)
        return cls(header["vocabulary"], parameters)

    def __repr__(self) -> str:
        """Return a digest of the weights, from which cache keys are derived."""
        digest = hashlib.sha256(b"".join(array.tobytes() for array in self.parameters.values()))
        return f"ContextModel({digest.hexdigest()[:16]})"


def mask_words(discourse: Discourse) -> tuple[list[str], Array]:
    """Return the words of `discourse` with names and genders masked, and each token's index there.

    Example: "Ann kissed her son" becomes "<name> kissed him <parent False>".
    """
    document = discourse.references.entities.document
    masks = _load_masks(document.book.language)
    words = [masks.get(word, word) for word in document.token_indices]
    return [*words, NAME_MASK], discourse.token_ids


@cache
def _load_masks(language_code: LanguageCode) -> dict[str, str]:
    language = load_language(language_code)
    kinship_masks = {word: f"<{t.kind} {t.is_source}>" for word, t in language.kin.terms.items()}
    return dict.fromkeys(language.speech.noun_genders, NOUN_MASK) | kinship_masks | PRONOUN_MASKS


def build_contexts(discourse: Discourse, token_rows: Array) -> Array:
    """Return the embedding rows of each reference: its attributes, then a window of `token_rows`.

    The window has the last token of the reference, and WINDOW_SIZE tokens on each side of it all.
    """
    attributes, offsets = discourse.attributes, np.arange(WINDOW_SIZE + 1)
    padded = np.pad(token_rows, WINDOW_SIZE, constant_values=UNKNOWN_ID)
    return np.column_stack(
        [
            attributes["form"].astype(int) * len(SYNTACTIC_ROLE_IDS) + attributes["syntactic_role"],
            FLAG_OFFSET + sum(attributes[name] * 2**bit for bit, name in enumerate(FLAGS)),
            padded[attributes["token"][:, None] + offsets[:-1]],
            padded[attributes["last_token"][:, None] + WINDOW_SIZE + offsets],
        ]
    ).astype(np.int32)


def compute_pair_inputs(
    attributes: Mapping[str, Array], anaphors: Array, antecedents: Array
) -> Array:
    """Return the distances from `anaphors` to their `antecedents`, stacked on the last axis."""
    anaphor, is_quoted = anaphors[:, None], attributes["is_quoted"]
    antecedents = np.where(antecedents == NO_INDEX, anaphor, antecedents)
    units = ("token", "clause", "sentence", "paragraph", "turn", "subject_count")
    distances = {unit: attributes[unit][anaphor] - attributes[unit][antecedents] for unit in units}
    distances["reference"] = anaphor - antecedents
    features = {
        **{unit: np.log(d + 1, dtype=np.float32) / 3 for unit, d in distances.items()},
        **{f"{unit}={n}": distances[unit] == n for unit in units[1:] for n in (0, 1)},
        **{
            f"is_same_{name}": attributes[name][anaphor] == attributes[name][antecedents]
            for name in ("quote", "syntactic_role")
        },
        "is_same_speech_mode": is_quoted[anaphor] == is_quoted[antecedents],
        "is_previous_reference": distances["reference"] == 1,
        "is_possessor": attributes["possessor"][anaphor] == antecedents,
        "name_frequency": attributes["name_frequency"][antecedents],
    }
    return np.moveaxis(stack_features(features, list(features)), 0, -1)


def encode_contexts(parameters: Mapping[str, Array], contexts: Array) -> Array:
    """Return two vectors for each row of `contexts`: as an anaphor, and as an antecedent."""
    embedded = parameters["embeddings"][contexts].reshape(-1, len(parameters["window"]))
    hidden = (embedded @ parameters["window"] + parameters["window_bias"]).clip(min=0)
    vectors: Array = hidden @ parameters["projections"]
    return vectors


def compute_context_logits(
    parameters: Mapping[str, Array],
    vectors: Array,
    anaphors: Array,
    antecedents: Array,
    pair_inputs: Array,
) -> Array:
    """Return the logit of each of `antecedents`, relative to 0 for none, in NumPy or in JAX."""
    queries, keys = vectors[0][anaphors], vectors[1][antecedents]
    # NumPy multiplies two matrices several times faster than a stack of them.
    hidden = pair_inputs.reshape(-1, len(parameters["pair"])) @ parameters["pair"]
    hidden = hidden.reshape(*antecedents.shape, PAIR_SIZE) + keys[..., :PAIR_SIZE]
    hidden += (queries[:, :PAIR_SIZE] + parameters["pair_bias"])[:, None]
    outputs = hidden.clip(min=0).reshape(-1, PAIR_SIZE) @ parameters["output"]
    products = keys[..., PAIR_SIZE:] @ queries[:, PAIR_SIZE:, None]
    logits: Array = outputs.reshape(antecedents.shape) + products[..., 0]
    return logits
