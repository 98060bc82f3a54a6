"""Selection of the corrections that a result records, which must reveal nothing beyond its text."""

from collections.abc import Callable, Collection
from dataclasses import replace

from novel2graph.corrections.digests import compute_name_digest
from novel2graph.corrections.records import CharacterFix, Corrections, Fix
from novel2graph.lookup import normalise_name


def select_applied(
    corrections: Corrections,
    titles: Collection[str],
    is_known: Callable[[str], bool],
    is_hidden: Callable[[str], bool],
) -> Corrections:
    """Return `corrections` with only the books in `titles` and the names that satisfy `is_known`.

    A name that satisfies `is_hidden` is replaced by its digest.
    """
    title_keys = set(map(normalise_name, titles))

    def restrict_books[T: Fix](fix: T) -> T:
        return replace(fix, book=tuple(t for t in fix.book if normalise_name(t) in title_keys))

    def restrict_names(fix: CharacterFix) -> CharacterFix | None:
        names = list(filter(is_known, fix.names))
        if not names:
            return None
        is_split = fix.split_from is not None and is_known(fix.split_from) and names[0] == fix.name
        fix = replace(
            fix,
            name=names[0],
            merge=tuple(name for name in fix.merge if name in names[1:]),
            aliases=tuple(name for name in fix.aliases if name in names[1:]),
            split=tuple(filter(is_known, fix.split)),
            distinct=tuple(filter(is_known, fix.distinct)),
            split_from=fix.split_from if is_split else None,
            chapters=fix.chapters if is_split else None,
        )
        if any(map(is_hidden, names)):
            fix = replace(fix, rename=None, description=None)
        return fix.map_names(lambda name: compute_name_digest(name) if is_hidden(name) else name)

    characters = filter(None, map(restrict_names, corrections.characters))
    return Corrections(
        tuple(restrict_books(fix) for fix in characters if not fix.is_empty),
        tuple(
            restrict_books(fix)
            for fix in corrections.relations
            if all(is_known(name) and not is_hidden(name) for name in fix.between)
        ),
    )
