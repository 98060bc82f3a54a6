"""The passage model's input markers, and its output heads with their classes."""

from itertools import accumulate

MARKER_TOKENS = (
    "[LOC]",
    *(f"[{role}{gender}]" for role in "ABC" for gender in ("", "f", "m", "u")),
    *(f"[{speaker}>{addressee}]" for speaker in "ABC" for addressee in "ABC"),
)

SYMMETRIC_RELATIONS = (
    "spouse", "former-spouse", "lover", "sibling", "cousin", "in-law", "relative",
)  # fmt: skip
DIRECTED_RELATIONS = (
    "parent", "step-parent", "grandparent", "aunt-or-uncle", "guardian", "master", "admirer",
)  # fmt: skip
_CONDUCT = ("neutral", "villainous", "unpleasant", "good")
_FEELING = ("neutral", "hostile", "warm")

# The first class of a head is its default. "parent:a" means that A is the parent of B.
HEADS: dict[str, tuple[str, ...]] = {
    "relation": (
        "none",
        *SYMMETRIC_RELATIONS,
        *(f"{kind}:{source}" for kind in DIRECTED_RELATIONS for source in "ab"),
    ),
    "modality": ("fact", "implied", "wished", "denied", "figurative"),
    "conduct:a": _CONDUCT,
    "conduct:b": _CONDUCT,
    "feeling:a": _FEELING,
    "feeling:b": _FEELING,
    "trait": ("no", "lasting", "momentary"),
    "role": ("no", "yes", "malformed"),
}
# A head is trained, and calibrated, only on the candidates of its task.
TASK_HEADS = {
    "relation": ("relation", "modality"),
    "conduct": ("conduct:a", "conduct:b", "feeling:a", "feeling:b"),
    "trait": ("trait",),
    "role": ("role",),
}
OUTPUTS = tuple((head, label) for head, labels in HEADS.items() for label in labels)
HEAD_COLUMNS = {
    head: slice(stop - len(labels), stop)
    for (head, labels), stop in zip(
        HEADS.items(), accumulate(map(len, HEADS.values())), strict=True
    )
}
