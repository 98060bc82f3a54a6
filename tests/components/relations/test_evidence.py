from collections import defaultdict
from dataclasses import replace

import pytest
from components.pipelines import BAYES, ENGLISH, extract_relations
from components.relations.families import (
    annotate_paragraphs,
    extract_from_paragraphs,
    extract_triples,
)

from novel2graph.components.relations.patterns import match_terms
from novel2graph.components.relations.surnames import SurnameFeatures
from novel2graph.document import Mention
from novel2graph.languages.language import load_language
from novel2graph.model import Character, Relation


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ivy walked to the mill with her sister Nora.", "Ivy sibling Nora"),
        ("Ivy's elder brother, Tom, mended the gate.", "Ivy sibling Tom"),
        ("Ivy and Nora were sisters, and shared the attic.", "Ivy sibling Nora"),
        ("In came Ann, Owen's sharp-tongued sister, with the lamp.", "Ann sibling Owen"),
        ("Ann, the daughter of Owen, kept the bees.", "Owen parent Ann"),
        ("Nobody doubted it. Ann was Tom's mother.", "Ann parent Tom"),
        ("Owen came up the lane with his wife, Ann.", "Ann spouse Owen"),
        ("The rain stopped. In the spring Owen married Ivy.", "Ivy spouse Owen"),
        ("Owen and Ivy were married at harvest.", "Ivy spouse Owen"),
        ("Mr. and Mrs. Pell dined late. Mr. Pell carved.", "Mr. Pell spouse Mrs. Pell"),
        ("Owen had one daughter, Ivy.", "Owen parent Ivy"),
        ("They called on Ann, whose son Tom was ill.", "Ann parent Tom"),
        ("Tom's grandmother, Ann, was asleep.", "Ann grandparent Tom"),
        ("Owen sent for his niece Ivy.", "Owen aunt-or-uncle Ivy"),
        ("Tom's cousin Nora came by the early coach.", "Nora cousin Tom"),
        ("Owen's sister-in-law, Ann, would not come in.", "Ann in-law Owen"),
        ("Ann was Tom's stepmother.", "Ann step-parent Tom"),
        ("Owen's ex-wife, Ann, had kept the house.", "Ann former-spouse Owen"),
        ("Ivy divorced Owen the next year.", "Ivy former-spouse Owen"),
        ('"Nora, I have been married to Owen for a week," said Ivy.', "Ivy spouse Owen"),
        ("Ivy was Owen's ward.", "Owen guardian Ivy"),
        ("The twins, Ivy and Tom, had turned twelve.", "Ivy sibling Tom"),
        ("The two sisters, Ivy and Nora, kept the shop.", "Ivy sibling Nora"),
        ("Ivy's new stepbrother was called Tom.", "Ivy sibling Tom"),
        ("Ann gave birth to Tom in a taxi.", "Ann parent Tom"),
        ("Owen used to be married to Ann.", "Ann former-spouse Owen"),
        ("Owen's husband, Tom, was in the car.", "Owen spouse Tom"),
        ("Ivy had been dating Tom since June.", "Ivy lover Tom"),
        ("Tom was engaged to Nora.", "Nora lover Tom"),
        ("Tom loved Nora, and Nora loved Tom. Tom kissed Nora at the gate.", "Nora lover Tom"),
        ("Tom, Owen's valet, brushed the coat.", "Owen master Tom"),
        ("Tom and Owen were old friends.", "Owen friend Tom"),
        ("Silas was Owen's bitterest enemy.", "Owen enemy Silas"),
    ],
)
def test_explicit_statement_yields_relation(text, expected):
    assert extract_triples(text) == {expected}


@pytest.mark.parametrize(
    "text",
    [
        "Ann had always been like a sister to Ivy.",
        "Ann was not Ivy's sister.",
        "If Owen were Tom's father, the boy would mind him.",
        "Owen had been a father to Tom.",
        "Owen asked Ivy to be his wife, and Ivy refused to marry Owen.",
        "Ivy would never have married Silas.",
        "Owen never became Ivy's husband.",
        "Everyone took Ann for Owen's wife.",
        "Ivy dreamed that she was married to Silas.",
        "For the interview Owen pretended that Ann was his wife.",
        "The children were playing weddings. Ivy married Tom under the washing line.",
        "Silas was in love with Ivy, who did not know his name.",
        '"Listen, son," said Silas.\n\n"Yes, sir," said Tom.\n\n"Run, son," said Silas.',
        "Owen wrote to his wife every evening. Ann brought the lamp.",
        "Ivy phoned her mother. Ann, the receptionist, listened.",
        "Ivy did not love Silas, and Silas had never loved Ivy.",
        "Ivy loved Owen's garden, and Owen loved Ivy's dog.",
        "Ivy danced at Owen's wedding.",
        "Owen married Ivy's sister.",
        "We all wish that Owen had married Ivy instead.",
        '"My dear Master Tom, sit down," said Ann.',
        "Owen engaged Ivy in conversation.",
        'Brother John rang the bell. "Come in, Brother John," said Tom.',
        '"Bless me, Father," said Tom.\n\n"Kneel, my son," said Father Hugh.\n\n' * 4,
    ],
)
def test_figures_of_speech_wishes_and_refusals_are_not_kinship(text):
    assert extract_triples(text) == set()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ann and Owen took their daughter Ivy to the lake.", "Ann parent Ivy|Owen parent Ivy"),
        ("Tom was the only son of Owen and Ann.", "Ann parent Tom|Owen parent Tom"),
        ("Ivy had two mothers, Ann and Nora.", "Ann parent Ivy|Nora parent Ivy"),
        ("Owen had two children, Tom and Ivy.", "Owen parent Tom|Owen parent Ivy|Ivy sibling Tom"),
        ("Owen married Tom's sister Nora.", "Nora spouse Owen|Nora sibling Tom"),
        ("Owen divorced Ann and married Nora.", "Ann former-spouse Owen|Nora spouse Owen"),
        ("Owen's first wife, Ann, died. Owen married Nora.", "Ann spouse Owen|Nora spouse Owen"),
    ],
)
def test_one_statement_yields_a_relation_for_each_person(text, expected):
    assert extract_triples(text) >= set(expected.split("|"))


def test_a_name_that_follows_a_kinship_term_is_its_referent():
    paragraphs = [
        "Ivy's brother arrived on Thursday with a rucksack. Tom had lost weight.",
        '"How long are you staying?" Ivy asked.',
        '"Till it blows over," said Tom.',
    ]
    assert extract_triples(*paragraphs) == {"Ivy sibling Tom"}


def test_pattern_matches_do_not_depend_on_characters():
    annotated = annotate_paragraphs("Ann and Owen took their daughter Ivy to see her Aunt Bess.")
    merged = replace(annotated, mentions=[m._replace(character="Ann") for m in annotated.mentions])
    rules = load_language("en").kin
    assert match_terms(merged, rules) == match_terms(annotated, rules) != []


def test_vocatives_yield_parent_relation():
    dialogue = [
        '"May I take the boat, Papa?" said Ivy.',
        '"Not today, Ivy," said Owen.',
        '"But, Papa, the tide is right," said Ivy.',
        '"Tomorrow," said Owen.',
    ]
    assert extract_triples(*dialogue * 5) == {"Owen parent Ivy"}


def test_repeated_kinship_title_links_to_speaker():
    dialogue = ['"I shall ask Aunt Bess," said Tom.', '"Do," said Owen.', "Aunt Bess was out."]
    assert extract_triples(*dialogue) == set()
    assert extract_triples(*dialogue * 10) == {"Aunt Bess aunt-or-uncle Tom"}


def test_unnamed_mother_resolves_by_proximity():
    scene = [
        "Mrs. Pell put down the kettle when Ivy Pell came in.",
        '"You are wet through," said her mother.',
        "Ivy looked at her mother and laughed. Mrs. Pell fetched a towel.",
    ]
    assert extract_triples(*scene * 3) == {"Mrs. Pell parent Ivy"}


def test_mr_and_mrs_may_be_mother_and_son():
    scene = [
        "Mrs. Pell sat up late for her son.",
        '"You should be in bed, mother," said Mr. Pell.',
        '"I could not sleep," said Mrs. Pell.',
        "Mr. Pell kissed his mother and took the candle.",
    ]
    assert extract_triples(*scene * 3) == {"Mrs. Pell parent Mr. Pell"}


def test_parent_is_found_without_titles():
    scene = [
        "Nora Pell saddled the pony for her daughter.",
        '"Will it snow, Mother?" said Ivy Pell.',
        '"Before dark, Ivy," said Nora.',
        "Ivy waited while her mother tightened the girth. Nora stood back.",
    ]
    assert extract_triples(*scene * 3) == {"Nora parent Ivy"}


def test_implied_family_relations_are_inferred():
    assert extract_triples(
        "Mr. and Mrs. Pell lived by the ferry. Mr. Pell rowed it.",
        "Ivy Pell was the daughter of Mr. Pell. Ivy's sister, Nora Pell, was younger.",
        "Nora was Mrs. Pell's daughter. Owen married Nora.",
    ) >= {
        "Mr. Pell spouse Mrs. Pell",
        "Mr. Pell parent Ivy",
        "Mr. Pell parent Nora",
        "Mrs. Pell parent Ivy",
        "Mrs. Pell parent Nora",
        "Ivy sibling Nora",
        "Nora spouse Owen",
    }


@pytest.mark.parametrize("title", ["Miss", "Mrs."])
def test_a_shared_surname_alone_yields_no_label(title):
    text = f"{title} Crane and Mr. Crane came in. Mr. Crane and {title} Crane sat down."
    assert extract_triples(*[text] * 5) == set()


def test_an_engagement_becomes_a_marriage_only_with_the_wedding():
    courtship = [
        '"Will you marry me, Ivy?" said Owen.',
        '"I will marry you, Owen," said Ivy.',
        "So Ivy was engaged to Owen. Owen hoped to make Ivy his wife before the winter.",
    ]
    assert extract_triples(*courtship) == {"Ivy lover Owen"}
    wedding = "In October Owen married Ivy. Owen took his wife, Ivy, home to the mill."
    assert extract_triples(*courtship, wedding) == {"Ivy spouse Owen"}


def test_passage_includes_the_sentence_that_names_the_antecedent():
    text = "It was cold. Ivy shut the gate. She was the sister of Tom. It rained."
    (relation,) = (each for each in extract_from_paragraphs(text) if each.kinds)
    span = relation.evidence["sibling"].passages[0]
    assert text[slice(*span)] == "Ivy shut the gate. She was the sister of Tom."


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("Ivy called her brother Tom in from the yard.", "Ivy sibling Tom"),
        ("Ivy was Tom's daughter from his first marriage.", "Tom parent Ivy"),
        ("Tom, who was Ivy's ex-husband, did her accounts.", "Ivy former-spouse Tom"),
        ("Ivy never trusted her stepfather, Tom.", "Tom step-parent Ivy"),
    ],
)
def test_one_explicit_statement_suffices_in_a_short_story(statement, expected):
    scene = [
        '"The tide is out," said Ivy.',
        '"Then we can walk across," said Tom.',
        "Ivy fetched the basket, and Tom found the boots.",
    ]
    assert extract_triples(*scene * 4, statement, *scene * 4) == {expected}


def test_a_stepmother_who_is_called_mother_stays_a_stepmother():
    scene = ['"Yes, Mamma," said Ivy.', '"Sit up, Ivy," said Ann.']
    statements = "Ann was Ivy's stepmother.", "Ivy's stepmother, Ann, poured the tea."
    assert extract_triples(*statements, *scene * 8) == {"Ann step-parent Ivy"}


def test_cousins_who_marry_are_labelled_as_spouses_first():
    paragraphs = "Ivy was Tom's cousin.", "In the spring Tom married Ivy."
    assert [each.kinds for each in extract_from_paragraphs(*paragraphs)] == [("spouse", "cousin")]


def test_a_derived_label_quotes_each_link_of_its_chain():
    paragraphs = "Ann was Owen's sister.", "Ivy was Owen's daughter.", "Ann and Ivy fed the hens."
    (relation,) = (r for r in extract_from_paragraphs(*paragraphs) if "aunt-or-uncle" in r.kinds)
    text, spans = "\n\n".join(paragraphs), relation.evidence["aunt-or-uncle"].passages
    assert tuple(text[start:end] for start, end in spans) == paragraphs[:2]


def predict_probabilities(*paragraphs):
    annotated, model = annotate_paragraphs(*paragraphs), ENGLISH.relations
    scores = model.score_candidates(annotated, model.generate_candidates(annotated))
    return defaultdict(float, {" ".join(triple): score for triple, score in scores.items()})


def test_context_features_change_relation_probability():
    triple, hint = "Ivy sibling Nora", "Ivy Pell and Nora Pell came in."
    shared_father = ("Ivy was Owen's daughter.", "Nora was Owen's daughter.")
    assert predict_probabilities(hint)[triple] < predict_probabilities(hint, *shared_father)[triple]


@pytest.mark.parametrize(("left", "names"), [("the house", 2), ("Ann", 1)])
def test_only_unambiguous_pronoun_counts_as_name(left, names):
    text = (
        f"Ivy sighed. She rose. Ivy left {left}, and she walked to the mill with her brother Tom."
    )
    annotated = annotate_paragraphs(text)
    token = annotated.document.lower.index("her")
    pronoun = Mention(range(token, token + 1), "Ivy", "pronoun")  # Coreference is not under test.
    mentions = [m for m in annotated.mentions if m.tokens != pronoun.tokens] + [pronoun]
    mentions.sort(key=lambda mention: mention.tokens.start)
    candidates = ENGLISH.relations.generate_candidates(replace(annotated, mentions=mentions))
    is_statement = candidates.get_support_feature("statement") > 0
    assert candidates.support_features["unambiguous_count"][is_statement].tolist() == [names]


def test_husband_name_feature_requires_same_surname():
    names = ["Mrs. Owen Pell", "Owen Pell", "Owen Crane"]
    surnames = SurnameFeatures([Character(name, name, {name: 1}, 1) for name in names], "en")
    values = [
        dict(surnames.compute_features(names[0], man))["uses_husband_name"] for man in names[1:]
    ]
    assert values == [True, False]


def test_joint_title_resolves_husband_by_given_name():
    names = ["Mrs. Owen Pell", "Mr. Pell", "Mr. Owen Pell"]
    surnames = SurnameFeatures([Character(name, name, {name: 1}, 1) for name in names], "en")
    assert surnames.find_husband("Mrs. Owen Pell", "male") == "Mr. Owen Pell"
    assert dict(surnames.compute_features("Mrs. Owen Pell", "Mr. Pell"))["uses_other_husband_name"]


def test_relation_has_confidence_and_evidence_passage():
    text = "The mill was shut. Ann, the daughter of Owen, kept the bees. It rained."
    (relation,) = extract_from_paragraphs(text)
    evidence = relation.evidence["parent"]
    assert 0.5 <= evidence.confidence <= 1
    assert [text[start:end] for start, end in evidence.passages] == [
        "Ann, the daughter of Owen, kept the bees."
    ]


def test_weights_are_preserved_and_added_relations_have_zero():
    annotated = annotate_paragraphs(
        "Ann, the daughter of Owen, kept bees. Tom's sister Ann sold the honey."
    )
    relations = extract_relations(annotated, [Relation("Ann", "Owen", 7.5, 0.4)], ENGLISH.relations)
    assert relations[0].source == "Owen"
    assert (relations[0].weight, relations[0].sentiment) == (7.5, 0.4)
    assert [relation.weight for relation in relations[1:]] == [0, 0]


@pytest.mark.parametrize("text", ["Tom slept.", "The sister of nobody married her mother. Tom!"])
@pytest.mark.parametrize("paper", [False, True])
def test_text_without_kinship_yields_no_relations(text, paper):
    assert extract_triples(text, model=BAYES if paper else None) == set()


def test_the_papers_naive_bayes_finds_siblings():
    model = BAYES
    assert extract_triples("Ivy's brother Tom had gone to sea.", model=model) == {"Ivy sibling Tom"}


def test_parents_of_the_same_children_are_not_siblings():
    assert "Ivy sibling Owen" not in extract_triples("Owen and Ivy had two children.")


def test_threatened_divorce_is_no_divorce():
    assert "Ivy former-spouse Silas" not in extract_triples("Ivy threatened to divorce Silas.")
