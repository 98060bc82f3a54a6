import pytest
from components.pipelines import CHINESE

from novel2graph.components.passages.candidates import PassageSelector
from novel2graph.components.passages.markup import render_passage

WOMEN, MEN = "沈秋 周氏", "王林 王平 李彪"


@pytest.fixture(scope="module")
def build_selector(annotate_text):
    return lambda text: PassageSelector(annotate_text(text, WOMEN, MEN), f"{WOMEN} {MEN}".split())


def classify_relation(selector):
    passages = selector.find_relation_passages()
    [prediction] = CHINESE.passages.classify_passages(selector.annotated, passages)
    return {head: max(each, key=each.get) for head, each in prediction.probabilities.items()}


def test_input_is_masked_and_simplified(build_selector):
    selector = build_selector("王平帶著妻子沈秋回來了。")
    [passage] = selector.find_relation_passages()
    assert render_passage(selector.annotated, passage) == "[Am]带着妻子[Bf]回来了。"


def test_kinship_character_inside_a_compound_selects_no_passage(build_selector):
    assert build_selector("这些日子，王平跟李彪学功夫。").find_relation_passages() == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("王林之子王平引兵来救。", "parent:a"),
        ("王平陪着母亲周氏去了医院。", "parent:b"),
        ("沈秋去年嫁给了王平。", "spouse"),
        ("王平和沈秋订了婚。", "lover"),
        ("王林的小妾沈秋在旁斟酒。", "none"),
        ("王平去看望李彪的母亲。", "none"),
    ],
)
def test_passage_states_its_relation(build_selector, text, expected):
    assert classify_relation(build_selector(text))["relation"] == expected


def test_sworn_brothers_are_figurative(build_selector):
    assert classify_relation(build_selector("王平与李彪结为兄弟。"))["modality"] == "figurative"


def test_victim_is_neutral_and_the_aggressor_is_villainous(build_selector):
    selector = build_selector("李彪买通了官府，陷害王平。")
    passages = selector.find_conduct_passages()
    [prediction] = CHINESE.passages.classify_passages(selector.annotated, passages)
    conducts = map(prediction.get_conduct, ("李彪", "王平"))
    assert [max(each, key=each.get) for each in conducts] == ["villainous", "neutral"]
