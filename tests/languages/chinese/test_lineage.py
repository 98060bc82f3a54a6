from dataclasses import replace

import pytest
from components.pipelines import CHINESE, extract_relations

from novel2graph.components.relations.patterns import find_terms
from novel2graph.languages.chinese.lineage import is_corroborated, is_possible
from novel2graph.languages.chinese.referents import find_recurring_statements
from novel2graph.languages.language import load_language
from novel2graph.model import Character

NAMES = {"women": "沈秋 王小兰 周氏", "men": "王林 王平 王安 李彪"}


@pytest.fixture(scope="module")
def extract_triples(annotate_text):
    model = CHINESE.relations

    def extract_from_text(text):
        relations = extract_relations(annotate_text(text, **NAMES), (), model)
        return {
            (r.source, kind, r.target)
            if kind == "parent"
            else (kind, *sorted([r.source, r.target]))
            for r in relations
            for kind in r.kinds
        }

    return extract_from_text


def build_symmetric_triple(kind, *names):
    return (kind, *sorted(names))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("王林之子王平引兵来救。", {("王林", "parent", "王平")}),
        ("王平，字子远，乃王林之子也。", {("王林", "parent", "王平")}),
        ("王林大喜，遂与长子王平商议。", {("王林", "parent", "王平")}),
        ("王林见李彪来攻，令其子王平出战。", {("王林", "parent", "王平")}),
        ("众人都来谢王林、王平父子。", {("王林", "parent", "王平")}),
        ("王林生得一女，名唤王小兰。", {("王林", "parent", "王小兰")}),
        ("王林也生了个儿子，今年才十六岁，名叫王平。", {("王林", "parent", "王平")}),
        ("王平年方二十，生得一表人才。他父亲叫做王林，官居御史。", {("王林", "parent", "王平")}),
        ("王平对李彪道：“家父王林，久闻大名。”", {("王林", "parent", "王平")}),
        ("王平有个同胞兄弟，叫做王安。", {build_symmetric_triple("sibling", "王平", "王安")}),
        ("王平道：“这就是舍弟王安。”", {build_symmetric_triple("sibling", "王平", "王安")}),
        (
            "李彪来访。王林有二子，长王平、次王安。",
            {
                ("王林", "parent", "王平"),
                ("王林", "parent", "王安"),
                build_symmetric_triple("sibling", "王平", "王安"),
            },
        ),
        ("王平的母亲周氏端上茶来。", {("周氏", "parent", "王平")}),
        ("王林回到家中，与妻周氏商议。", {build_symmetric_triple("spouse", "王林", "周氏")}),
        ("去年秋天，王平和沈秋结婚了。", {build_symmetric_triple("spouse", "王平", "沈秋")}),
        ("王小兰是王平的妹妹。", {build_symmetric_triple("sibling", "王平", "王小兰")}),
        (
            "王平回到家，父亲王林正在喝茶，母亲周氏在做饭。",
            {
                ("王林", "parent", "王平"),
                ("周氏", "parent", "王平"),
                build_symmetric_triple("spouse", "王林", "周氏"),
            },
        ),
        ("王平、王安兄弟二人愿去。", {build_symmetric_triple("sibling", "王平", "王安")}),
        ("王家的老大叫王平，老二叫王安。", {build_symmetric_triple("sibling", "王平", "王安")}),
        ("王平的妹妹王小蘭來了。", {build_symmetric_triple("sibling", "王平", "王小兰")}),
        (
            "王林有二子：长子名平，次子名安。王平善射，王安好学。",
            {
                ("王林", "parent", "王平"),
                ("王林", "parent", "王安"),
                build_symmetric_triple("sibling", "王平", "王安"),
            },
        ),
    ],
)
def test_explicit_statement_yields_relations(extract_triples, text, expected):
    assert extract_triples(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "王平与李彪结为兄弟。",
        "王平与王安结为兄弟。",
        "此乃王平之弟李彪也。",
        "李彪是王平的结拜兄弟。",
        "王平曰：“吾弟王安尚在城中。”",
        "王林的义子王平出马。",
        "王平不是王林的儿子。",
        "王林纳沈秋为妾。",
        "王林的爱妾沈秋在旁斟酒。",
        "周氏是王平的干娘。",
        "王平不肯娶沈秋。",
        "王平是娶过亲的，那周氏年纪已老。",
        "王平娶了李彪的女儿。",
        "王林的弟子王平来了。",
        "王林的嫂子带着女儿王小兰来了。",
        "李彪、王林父子都到了。",
        "来了两个人，第一个叫做王平，第二个叫做王安。",
        "李彪有个朋友，在城里开店，名叫王平。",
        "王林有个儿子，拜了一位先生，名叫李彪。",
        "王林和王平都姓王，王安也姓王。",
    ],
)
def test_misleading_statement_yields_no_close_kinship(extract_triples, text):
    assert not [
        triple for triple in extract_triples(text) if {"parent", "sibling", "spouse"} & set(triple)
    ]


@pytest.mark.parametrize(
    ("text", "wife", "husband", "expected"),
    [
        ("王平家的走来，王平却不在。", "王平家的", "王平", {"spouse"}),
        ("陆先生回来了，陆太太迎出去。陆太太给陆先生倒茶。" * 2, "陆太太", "陆先生", {"spouse"}),
        ("王林娶了柳姨娘。", "柳姨娘", "王林", set()),
    ],
)
def test_name_shows_wife_or_concubine(annotate_text, text, wife, husband, expected):
    relations = extract_relations(annotate_text(text, wife, husband), (), CHINESE.relations)
    assert {kind for relation in relations for kind in relation.kinds} == expected


@pytest.mark.parametrize(
    ("scene", "expected"),
    [
        ("王平见了父亲，垂手站住。王林点头不语。", ("王林", "parent", "王平")),
        ("王平见母亲来了，连忙让坐。周氏坐下吃茶。", ("周氏", "parent", "王平")),
        ("王平对周氏道：“孩儿知道了。”", ("周氏", "parent", "王平")),
        ("王林对王平道：“我儿快去。”", ("王林", "parent", "王平")),
        ("王林回家与夫人商量。周氏点头。", build_symmetric_triple("spouse", "王林", "周氏")),
        ("王平回房，沈秋摆上酒来，夫妻对坐。", build_symmetric_triple("spouse", "王平", "沈秋")),
    ],
)
def test_recurring_scene_yields_relation(extract_triples, scene, expected):
    assert extract_triples(f"{scene}\n\n" * 3) == {expected}


@pytest.mark.parametrize(
    "scene",
    [
        "王平见了父亲，垂手站住。李彪点头不语。",
        "王平的母亲来了，连忙让坐。过了半日，沈秋坐下吃茶。",
        "周氏对王平道：“我的儿，快去。”",
        "王平对周氏道：“你儿子来了。”",
    ],
)
def test_misleading_recurring_scene_yields_no_vote(annotate_text, scene):
    annotated = annotate_text(f"{scene}\n\n" * 3, **NAMES)
    terms = list(find_terms(annotated.document.lower, load_language("zh").kin))
    assert not list(find_recurring_statements(annotated, terms, is_possible))


def test_betrothed_couple_is_labelled_as_lovers(extract_triples):
    text = "王平和沈秋相爱了。\n\n沈秋是王平的未婚妻。\n\n王平吻了沈秋。"
    assert extract_triples(text) == {build_symmetric_triple("lover", "王平", "沈秋")}


def test_endearment_from_fathers_wife_yields_mother(extract_triples):
    text = "王林之妻周氏对王平道：“我的儿，快去。”\n\n" + "王平见了父亲，王林点头。\n\n" * 3
    assert ("周氏", "parent", "王平") in extract_triples(text)


def test_child_named_as_object_does_not_own_next_child(extract_triples):
    triples = extract_triples("王林生子王平，早年亡故。后来立次子王安为嗣。")
    assert ("王林", "parent", "王安") in triples
    assert ("王平", "parent", "王安") not in triples


def test_ambiguous_maiden_name_yields_no_spouse(annotate_text):
    annotated = annotate_text("王林回到家中，与妻周氏商议。", **NAMES)
    renamed = [replace(c, name="周母") if c.id == "周氏" else c for c in annotated.characters]
    assert extract_relations(replace(annotated, characters=renamed), (), CHINESE.relations) == ()


def test_kinship_term_inside_compound_is_ignored():
    text = "这些日子，姑娘们和天子的弟子都说其子有功夫"
    actual = find_terms(list(text), load_language("zh").kin)
    assert [text[tokens.start - 1 : tokens.stop] for tokens, _ in actual] == ["其子"]


@pytest.mark.parametrize(
    ("source", "kind", "target", "is_spoken", "expected"),
    [
        ("王林", "parent", "王平", True, True),
        ("王林", "parent", "元吉", False, True),
        ("王林", "parent", "元吉", True, False),
        ("王平", "sibling", "王安", False, True),
        ("王平", "sibling", "王安", True, False),
        ("王平", "sibling", "李彪", False, False),
        ("王平", "spouse", "李彪", False, False),
    ],
)
def test_names_corroborate_one_statement(source, kind, target, is_spoken, expected):
    one, other = (Character(name, name, {name: 1}, 1, "male") for name in (source, target))
    assert is_corroborated(one, kind, other, is_spoken) == expected


def test_fathers_wife_outranks_a_woman_who_is_only_near_the_term(annotate_text):
    text = "王林之妻周氏对王平道：“我的儿，快去。”\n\n" + (
        "王平见了父亲，王林点头。\n\n王平见母亲来了，连忙让坐。赵太太也在。\n\n" * 3
    )
    annotated = annotate_text(text, "周氏 赵太太", "王林 王平")
    terms = list(find_terms(annotated.document.lower, load_language("zh").kin))
    statements = find_recurring_statements(annotated, terms, is_possible)
    assert {statement.relative for statement in statements} == {"王林", "周氏"}


def test_bare_term_has_no_owner_in_an_earlier_sentence(annotate_text):
    annotated = annotate_text("王林站住听曲。楼头女儿惜花落，泪满衣襟。", "惜花", "王林")
    assert extract_relations(annotated, (), CHINESE.relations) == ()
