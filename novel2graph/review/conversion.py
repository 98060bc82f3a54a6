"""Conversion of accepted changes to ordinary corrections."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from novel2graph.corrections.parsing import SENTIMENT_WORDS
from novel2graph.corrections.records import CharacterFix, Corrections, RelationFix
from novel2graph.lookup import CharacterIndex, normalise_name
from novel2graph.model import Character, Summary
from novel2graph.review import reply
from novel2graph.review.validation import AcceptedChange

_IDENTITY_TYPES = (reply.Addition, reply.Split, reply.Merge)


def build_corrections(
    changes: Sequence[AcceptedChange], summary: Summary, model: str, revealed_in: str
) -> Corrections:
    """Return `changes` as corrections by `model` that apply only to the book of `summary`."""
    converter = _Converter(changes, summary)
    fixes = [
        replace(
            fix,
            book=(summary.title,),
            revealed_in=revealed_in,
            passages=accepted.spans,
            reviewer=model,
        )
        for accepted in sorted(changes, key=lambda c: not isinstance(c.change, _IDENTITY_TYPES))
        for fix in converter.convert_change(accepted)
    ]
    return Corrections(
        tuple(fix for fix in fixes if isinstance(fix, CharacterFix) and not fix.is_empty),
        tuple(fix for fix in fixes if isinstance(fix, RelationFix)),
    )


class _Converter:
    """Names each character so that the name still resolves once all of `changes` are applied."""

    def __init__(self, changes: Sequence[AcceptedChange], summary: Summary) -> None:
        self._index = CharacterIndex(summary.characters)
        self._moved_names: set[str] = set()
        self._merged: dict[str, list[Character]] = {}  # By id, the most often named first.
        for change, characters, _ in changes:
            if isinstance(change, reply.Split):
                self._moved_names.update(map(normalise_name, change.names))
            elif isinstance(change, reply.Merge):
                members = {m.id: m for c in characters for m in self._merged.get(c.id, [c])}
                ranked = sorted(members.values(), key=lambda c: -sum(c.aliases.values()))
                self._merged.update(dict.fromkeys(members, ranked))

    def convert_change(self, accepted: AcceptedChange) -> Iterator[CharacterFix | RelationFix]:
        change, characters, _ = accepted
        first, last = (self._get_merged_name(characters[index]) for index in (0, -1))
        match change:
            case reply.Addition():
                yield CharacterFix(next(iter(characters[0].aliases)), add=True)
            case reply.Split():
                source, target = map(self._get_name, characters)
                if not characters[1].mentions and target in change.names:
                    yield CharacterFix(source, split=(target,))
                yield CharacterFix(target, aliases=tuple(n for n in change.names if n != target))
            case reply.Merge():
                names = (self._get_name(character) for character in characters if character.aliases)
                has_unnamed_narrator = any(c.narrator and not c.aliases for c in characters)
                merged_names = tuple(name for name in names if name != first)
                yield CharacterFix(first, merged_names, narrator=has_unnamed_narrator or None)
            case reply.Removal() if characters[0].id not in self._merged:
                yield CharacterFix(first, hide=True)
            case reply.Renaming():
                yield CharacterFix(first, rename=change.name)
            case reply.GenderChange():
                yield CharacterFix(first, gender=change.gender)
            case reply.Description():
                yield CharacterFix(first, description=change.text)
            case reply.ColourChange() if len(characters) == 1:
                yield CharacterFix(first, sentiment=SENTIMENT_WORDS[change.colour])
            case reply.ColourChange() if first != last:
                yield RelationFix((first, last), sentiment=SENTIMENT_WORDS[change.colour])
            case reply.RelationChange() if first != last:
                yield RelationFix((first, last), kinds=tuple(dict.fromkeys(change.kinds)))

    def _get_merged_name(self, character: Character) -> str:
        return self._get_name(self._merged.get(character.id, [character])[0])

    def _get_name(self, character: Character) -> str:
        names = (
            name
            for name in (character.name, *character.aliases)
            if self._index.find_id(name) == character.id
            and normalise_name(name) not in self._moved_names
        )
        return next(names, character.id)
