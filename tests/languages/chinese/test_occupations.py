import pytest
from components.pipelines import CHINESE

from novel2graph.components.sentiment.description import describe_document


@pytest.fixture(scope="module")
def find_occupations(annotate_text):
    def find_in_text(text):
        annotated = annotate_text(text, "沈秋 小翠", "王林 王平 李知县")
        result = CHINESE.attributes.run(describe_document(annotated, CHINESE.heads), annotated)
        return {each.name: each.occupation for each in result.characters if each.occupation}

    return find_in_text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("兵部尚书王林出班奏事。", {"王林": "兵部尚书"}),
        ("兵部尚書王林出班奏事。", {"王林": "兵部尚書"}),
        ("沈秋的丫鬟小翠端上茶来。", {"小翠": "沈秋的丫鬟"}),
        ("镇上有个车夫，名叫王平。", {"王平": "车夫"}),
        ("沈秋是一名外科医生。", {"沈秋": "外科医生"}),
        ("王林，本地人氏，现任知府。", {"王林": "知府"}),
    ],
)
def test_statement_gives_an_occupation(find_occupations, text, expected):
    assert find_occupations(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "沈秋不是医生。",
        "沈秋想当医生。",
        "王平的父亲是个木匠。",
        "王平是知府的儿子。",
        "王平扮作道士。",
        "掌柜叫王平出去。",
        "李知县升堂。",
    ],
)
def test_other_use_of_a_noun_gives_no_occupation(find_occupations, text):
    assert find_occupations(text) == {}
