"""Birth-order names (老二, 三爷), which mean whoever has that rank in the household at hand."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from novel2graph.document import Mention, ResolvedEntities
from novel2graph.languages.chinese.names.bare_titles import MentionIndex
from novel2graph.languages.chinese.names.parts import ORDINALS, parse_name
from novel2graph.languages.chinese.segments import segment_document

MAX_BEARER_DISTANCE = 1500  # Characters to the nearest mention of a bearer.
_BIRTH_ORDER_NAME = re.compile(
    rf"老[{ORDINALS}](?![爷哥姐娘人夫爹妈婶叔嫂十百千小半])(?!(?<=大)[的不])"
    rf"|(?<![十百第老])[{ORDINALS}](?:少爷|老爷|老爹|爷|官人|员外|公子|姑娘|小姐|少奶奶|奶奶|太太|[公伯叔娘妈姐])"
)
_BEFORE_NAME = re.compile("(?:，?名?[叫唤][做作]?|就?是|，名)?")
_AFTER_NAME = re.compile(f"(?:，?[在家里中]*排?行第?|，?是[^，。的]{{0,3}}的?老)([{ORDINALS}])")


def find_birth_order_mentions(entities: ResolvedEntities) -> Iterator[Mention]:
    """Yield a mention for each birth-order name, of its nearest named bearer in `entities`."""
    text, by_token = segment_document(entities.document).text, entities.mentions_by_token
    matches = [m for m in _BIRTH_ORDER_NAME.finditer(text) if m.start() not in by_token]
    bearers = _find_bearers(entities, text, matches)
    index = MentionIndex(entities.mentions)
    for match in matches:
        tokens = range(*match.span())
        if bearers[match[0]] and by_token.keys().isdisjoint(tokens):
            distance, nearest = index.find_nearest(bearers[match[0]], tokens.start)
            if distance <= MAX_BEARER_DISTANCE:
                yield Mention(tokens, nearest)


def _is_naming(name: re.Match[str], link: re.Match[str]) -> bool:
    """Return whether `link` joins `name` to its bearer. After 二爷, 叫 and 唤 may give an order."""
    return link[0] not in ("叫", "唤") and name[0][-1] != "姐"


def _find_bearers(
    entities: ResolvedEntities, text: str, matches: Sequence[re.Match[str]]
) -> defaultdict[str, set[str]]:
    """Return the ids in `entities` that bear each birth-order name.

    The evidence has the form 李四爷, 老二叫文泰 or 文泰排行第二.
    """
    bearers = defaultdict[str, set[str]](set)
    for character in entities.characters:
        for parts in map(parse_name, character.aliases):
            if parts.generation:
                bearers[parts.generation + parts.title].add(character.id)
    for mention in entities.mentions:
        if stated := _AFTER_NAME.match(text, mention.tokens.stop):
            is_female = entities.characters_by_id[mention.character].gender == "female"
            titles = ("姑娘", "小姐") if is_female else ("爷", "少爷")
            for name in (f"老{stated[1]}", *(stated[1] + title for title in titles)):
                bearers[name].add(mention.character)
    for match in matches:
        link = _BEFORE_NAME.match(text, match.end())
        named = link and entities.mentions_by_token.get(link.end())
        if link and named and named.tokens.start >= match.end():
            genders = {
                entities.characters_by_id[named.character].gender,
                parse_name(match[0]).gender,
            }
            if genders != {"female", "male"} and (match[0][0] == "老" or _is_naming(match, link)):
                bearers[match[0]].add(named.character)
    return bearers
