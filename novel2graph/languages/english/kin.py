"""English patterns for relation extraction."""

import re
from functools import cache
from typing import cast

from novel2graph.languages import load_word_list
from novel2graph.languages.kin import NAME, PERSON, Construction, KinRules, LinkPattern, read_terms
from novel2graph.languages.passages import read_word_weights

_ADJECTIVE = r"\w+-\w+ed|\w+(?:ful|ous|less)|[\w-]+-year-old"  # "sharp-tongued"
_MODIFIER = re.compile("|".join([*sorted(load_word_list("en", "kin-modifiers")), _ADJECTIVE]))
_MODIFIERS = rf"(?:(?:{_MODIFIER.pattern})(?: ,| and)? ){{0,3}}"
_POSSESSIVE = r"<(?:my|your|thy|his|her|our|their):\d+>"
_SUBJECT = r"<(?:name|i|you|thou|he|she):\d+>"
_NAMES = rf"{NAME}(?:(?: , {NAME})*(?: ,)? and {NAME})?"
_NOT_AN_OWNER = r"(?! 's| ’ \w)"
_CLAUSE_END = r"(?= [,.;:!?—)”’\"']|$)"
_HEDGE = r"(?: (?:not|n't|never|no|longer|now|still|really|indeed|also|once|soon|only|like|as))"
_COPULA = (
    r"(?: (?:had|has|have|would|will|shall|should|could|might|must|may|to|'ll|'d))?"
    rf"{_HEDGE}*(?: ,? ?who)? (?:is|was|am|are|were|art|'s|'m|'re|be|been|became|become){_HEDGE}*"
)
# In "Ivy, her sister, and Owen" the sister is one more in a list.
_NOT_IN_LIST = r"(?! , (?:and |or )?(?:<name|<?(?:his|her|my|their)\b)| and <?(?:his|her|my)\b)"
# Plain tokens from a possessive or an article to the term, and from a copula to the term.
_NOUN_PHRASE = r"(?:his|her|my|your|our|their|(?:[\w.-]+ ){1,3}'s)(?: \w+)? \S+$"
_PREDICATE = (
    r"(?:(?:is|was|am|are|were|be|been|'s|'m|'re) (?:\w+ )?"
    rf"(?:{_NOUN_PHRASE}|(?:husband|man|brothers?|sisters?|cousins|engaged)$)"
    r"|(?:married|marries|wedded|wed)$)"
)
_MAKE_BELIEVE = (
    r"pretend\w*|make(?:-| )believe|in the (?:\w+ )?(?:play|game|film|movie|pageant)"
    r"|play(?:s|ed|ing)? (?:at|weddings?|house|families|brides?)"
)
_FALSE_BELIEF = r"dream(?:s|ed|t)?|imagined?|assumed?s?|fancied|lied|tell (?:them|everyone|people)"

RULES = KinRules(
    separator=" ",
    terms=read_terms("en"),
    genitive="'s",
    possessives=frozenset({"my", "your", "thy", "his", "our", "their"}),
    conjunctions=frozenset({"and"}),
    phrases=[
        re.compile(pattern)
        for pattern in (
            rf"(?P<whose>{NAME}) (?:'s|’|') <kin>",  # Ivy's sister
            rf"(?P<whose>{_POSSESSIVE}) <kin>",  # her sister
            rf"(?P<whose>{NAME}) , (?:\w+ )?whose <kin>",  # Ivy, whose sister
            # his wife and daughter
            rf"(?P<whose>{_POSSESSIVE}) (?:wife|husband|mother|father|brother|sister|son|daughter)"
            r" and <kin>",
            # Ivy had a sister
            rf"(?P<whose>{_SUBJECT}(?: and {_SUBJECT})?) (?:had|has|have)(?: (?:but|only|got))?"
            r"(?: (?:an?|one))? <kin>",
            # a sister of Ivy, the son of Ivy and Owen
            rf"(?:the |an? )?<kin>(?: and \w+)? (?:of|to) (?:the |mr\.? and )?{_MODIFIERS}"
            rf"(?P<whose>{NAME}(?: and {NAME}{_CLAUSE_END})?)(?! 's \w)",
        )
    ],
    links=[
        LinkPattern(cast(Construction, construction), re.compile(pattern))
        for construction, pattern in (
            # her sister Nora
            ("apposition", rf"<phrase>(?: \( [^()<]* \))? (?P<who>{_NAMES})"),
            # Ivy and Nora were sisters
            ("predicate", rf"(?P<who>{PERSON}) and (?P<whose>{PERSON}){_COPULA} <phrase>"),
            # the twins, Ivy and Nora,
            (
                "aside",
                rf"<phrase> (?:[,(—:] )?(?P<who>{NAME}) and (?P<whose>{NAME}){_NOT_AN_OWNER}",
            ),
            # Ivy and Nora, the twins,
            ("aside", rf"(?P<who>{NAME}) and (?P<whose>{NAME}) , (?:the )?<phrase>{_CLAUSE_END}"),
            # Nora was her sister
            ("predicate", rf"(?P<who>{_NAMES}|{_SUBJECT}){_COPULA} <phrase>{_NOT_AN_OWNER}"),
            # Nora was Owen's wife and Ivy's sister
            (
                "predicate",
                rf"(?P<who>{_SUBJECT}){_COPULA} {PERSON}(?: 's)? \w+ and <phrase>{_NOT_AN_OWNER}",
            ),
            # her sister's name was Nora
            (
                "predicate",
                r"<phrase>(?: 's name (?:is|was)|(?: ,)?(?: an? (?:little )?(?:girl|boy)| is| was)?"
                r" (?:named|called|whose name (?:is|was))| is| was)"
                rf" (?P<who>{NAME}){_NOT_AN_OWNER}",
            ),
            # her sister, Nora,
            (
                "aside",
                rf"<phrase> [,(—:] (?:the |formerly )?{_MODIFIERS}(?P<who>{_NAMES})"
                rf"(?:{_CLAUSE_END}|(?= (?:who|was|had|of)\b)){_NOT_IN_LIST}",
            ),
            # Nora, her sister,
            ("aside", rf"(?P<who>{_NAMES}) [,(—] <phrase>{_CLAUSE_END}{_NOT_IN_LIST}"),
        )
    ],
    address=re.compile(
        r"(?:^|[,.;!?—“‘\"']|\b(?:oh|o|ah|yes|no|well|why)) ?<phrase>(?: dear)?"
        r"(?= [,.;!?—”’\"'](?: |$))"
    ),
    name_usage=re.compile(
        r"(?<!\bthe )(?<!\ba )(?<!\ban )(?<!\bno )(?<!\bany )(?<!\bor )(?<!'s )(?<!\bwhose )"
        r"(?<!\bhis )(?<!\bher )(?<!\bmy )(?<!\byour )(?<!\btheir )(?<!\bthy )"
        r"(?<!\band )<phrase>(?! of)"
    ),
    is_modifier=cache(lambda word: bool(_MODIFIER.fullmatch(word))),
    plural_possessives={
        # "Ivy and Owen", "his wife, Ivy"
        "their": re.compile(
            rf".*(?P<whose>{_SUBJECT} and {_SUBJECT}{_NOT_AN_OWNER}"
            rf"|{_POSSESSIVE} (?:wife|husband|brother|sister)(?: ,)? {NAME})(?! and <| , <name)"
        )
    },
    speaker_possessives=frozenset({"our"}),
    marriage=re.compile(
        rf"(?P<who>{_SUBJECT})(?: , who)?(?: had| has| then)? "
        r"(?:married|marries|(?:is|was) married to) <phrase>"
    ),
    hedge=re.compile(
        r"(?:\b(?:would|will|shall|should|could|might|must|never|not|if|wish(?:ed)?|hoped?|before)"
        r"|'ll|n't)(?: \w+){0,4} (?:married|marries|wed|wedded)$"
        r"|\bmarry$|\b(?:future|intended|prospective|would-be) \S+$"
        r"|\b(?:be|become|make \w+) (?:his|her|my|your) (?:wife|husband|bride)$"
        rf"|\b(?:wish(?:es|ed)?(?: that)?|if)(?: [\w.]+){{1,3}} (?:were|had been) {_NOUN_PHRASE}"
    ),
    denial=re.compile(
        r"\b(?:like|as) an?(?: \w+){1,2}$"
        r"|(?:(?:is|was|am|are|were|'s|'m|'re) (?:not|n't|never)|never (?:became|been))"
        rf"(?: really| actually| even| truly)? {_NOUN_PHRASE}"
        rf"|\b(?:{_MAKE_BELIEVE})(?: \S+){{0,10}} {_PREDICATE}"
        rf"|\b(?:{_FALSE_BELIEF})(?: [\w.]+){{0,4}} {_PREDICATE}"
        r"|\b(?:(?:mis)?(?:took|taken?)(?: [\w.]+){0,2} for|pos(?:e|es|ed|ing) as"
        rf"|pass(?:es|ed)?(?: \w+ off)? (?:as|for)) {_NOUN_PHRASE}"
    ),
    absence_words=frozenset(load_word_list("en", "absence_words")),
    death_words=frozenset(
        "died dies dead death killed drowned murdered funeral grave late".split()
    ),
    remarriage_words=frozenset(
        "widow widower widowed widowhood remarried remarry bigamy bigamist wives husbands".split()
    ),
    remarriage_modifiers=frozenset("first second third last late former new dead deceased".split()),
    affection_words=frozenset(load_word_list("en", "affection_words")),
    courtship_verbs=read_word_weights("en", "courtship_verbs"),
    mutual_verbs=frozenset(
        "engaged engagement betrothed eloped dating dated kiss kissed kisses kissing".split()
    ),
    negations=frozenset(
        "not n't never no cannot nor if refuse refused refuses declined pretended".split()
    ),
    couple_titles={
        "mr. and": "male",
        "mr and": "male",
        "dr. and": "office",
        "monsieur and": "male",
    },
)
