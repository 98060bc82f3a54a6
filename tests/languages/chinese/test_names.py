import re
from collections import defaultdict
from pathlib import Path

import pytest
from components.pipelines import CHINESE

from novel2graph.components.tokenization import tokenize_book
from novel2graph.languages.chinese.gender import find_gender_evidence
from novel2graph.languages.chinese.names.bare_titles import find_bare_title_mentions
from novel2graph.languages.chinese.names.birth_order import find_birth_order_mentions
from novel2graph.languages.chinese.names.book_parsing import parse_in_context
from novel2graph.languages.chinese.names.parts import parse_name
from novel2graph.languages.chinese.prose import simplify_text
from novel2graph.readers import book_from_text

CLASSICAL = """却说江陵有一人，姓韩，名峤，字子岳，为人宽厚。一日，韩峤往见太守沈朗。
沈朗曰：“子岳何来？”峤曰：“特来借粮。”沈朗大喜，遂与韩峤同往城中。
韩峤曰：“粮已足矣。”沈朗曰：“子岳休去。”峤曰：“不敢久留。”
于是韩峤辞了沈朗，自回江陵。沈朗叹曰：“子岳真义士也。”"""
MODERN = """陈晓芸推开门的时候，陆明川正在看书。
“你回来了？”陆明川抬起头。陈晓芸点了点头，她把伞放在门边。
“晓芸，外面冷吗？”陆明川问。晓芸没有说话，她走到窗前。
陆明川看着陈晓芸，他忽然笑了。晓芸也笑了起来。"""
TRADITIONAL = str.maketrans(
    "却说韩峤为宽见来粮与于辞叹义", "卻說韓嶠為寬見來糧與於辭嘆義"
) | str.maketrans("“”", "「」")


def tokenize_text(text):
    return tokenize_book(book_from_text(text.replace("\n", "\n\n")))


def resolve_aliases(text):
    entities = CHINESE.resolve_entities(tokenize_text(text).book)
    return {c.name: set(c.aliases) for c in entities.characters}


def test_courtesy_name_and_short_form_merge_with_full_name():
    assert resolve_aliases(CLASSICAL) == {"韩峤": {"韩峤", "子岳", "峤"}, "沈朗": {"沈朗"}}


def test_traditional_script_yields_same_aliases_in_traditional_script():
    aliases = resolve_aliases(CLASSICAL.translate(TRADITIONAL))
    assert aliases == {"韓嶠": {"韓嶠", "子岳", "嶠"}, "沈朗": {"沈朗"}}


def test_rare_maiden_name_merges_with_frequent_title():
    text = (
        CLASSICAL
        + "\n韩峤之妻周氏道：“且慢。”"
        + "\n周夫人道：“请坐。”韩峤便向周夫人道：“多谢。”" * 3
    )
    assert {"周夫人", "周氏"} in resolve_aliases(text).values()


def test_given_name_merges_with_full_name_in_modern_text():
    assert resolve_aliases(MODERN) == {"陈晓芸": {"陈晓芸", "晓芸"}, "陆明川": {"陆明川"}}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("他笑道：“来了．”她道：「走罢。」", ["“来了．”", "「走罢。」"]),
        ('他道：“来了！"她道：“走罢。”', ['“来了！"', "“走罢。”"]),
        ("他道：“来了。她道：“走罢。”", ["“来了。", "“走罢。”"]),
        ("此人人称“过江龙”，他道：“来了。”", ["“来了。”"]),
    ],
)
def test_quotations_are_found_with_mixed_and_unpaired_marks(text, expected):
    document = tokenize_text(f"那一天的风很大，他们都在家里。{text}")
    assert [document.get_text(quote) for quote in document.quotes] == expected


def test_full_width_dot_ends_sentence():
    document = tokenize_text("那一天的风很大．他们都在家里．")
    assert [document.get_text(sentence) for sentence in document.sentences] == [
        "那一天的风很大．",
        "他们都在家里．",
    ]


def test_same_surname_with_different_titles_is_not_merged():
    template = "{0}笑道：“今日天气好。”众人都来见{0}。{0}道：“你们坐罢。”于是{0}回房去了。\n"
    assert resolve_aliases(template.format("韩母") * 4 + template.format("韩妃") * 2) == {
        "韩母": {"韩母"},
        "韩妃": {"韩妃"},
    }


def read_story(name):
    return (Path(__file__).parent / "stories" / f"zh-{name}.txt").read_text(encoding="utf-8")


def assert_characters(text, *people):
    """Assert that `text` has one character for each of `people`, with at least those names."""
    actual = resolve_aliases(text).values()
    assert len(actual) == len(people), actual
    for names in people:
        assert any(set(names.split()) <= aliases for aliases in actual), (names, actual)


@pytest.mark.parametrize("dot", "·•・‧．.")
def test_transliterated_name_is_one_person_with_any_dot(dot):
    people = (
        "艾琳娜·霍桑 艾琳娜",
        "托比亚斯·格林 托比亚斯",
        "玛蒂尔达·冯·克莱 玛蒂尔达",
        "塞拉斯·克兰 塞拉斯 克兰 克兰先生",
    )
    text = read_story("dotted-names").replace("·", dot)
    assert_characters(text, *(names.replace("·", dot) for names in people))


def test_japanese_surname_and_given_name_merge_with_full_name():
    people = ("森川阳菜 阳菜", "雾岛飒太 飒太", "立花丽华 丽华", "五十岚吾郎 五十岚")
    assert_characters(read_story("japanese-names"), *people)


def test_words_are_no_characters_and_given_names_in_address_are_found():
    people = ("沈青禾 青禾", "陆远舟 远舟", "周晚晴 晚晴", "韩守拙 守拙")
    assert_characters(read_story("words-as-people"), *people)


def parse_names(text, names):
    document = tokenize_text(text)
    spans = defaultdict(list)
    for match in re.finditer(names.replace(" ", "|"), "".join(document.words)):
        spans[match[0]].append(range(*match.span()))
    return parse_in_context(document, spans, {span for each in spans.values() for span in each})


@pytest.mark.parametrize(
    ("text", "alias"),
    [
        ("此人姓韩名峤，表字子岳。韩峤来了。", "子岳"),
        ("那韩峤，绰号唤做过江龙。", "过江龙"),
        ("姓韩，名峤，使一条铁棍，江湖上人称“过江龙”。韩峤来了。", "过江龙"),
        ("韩峤出了家，法名智通。", "智通"),
        ("过江龙韩峤来了，众人都怕过江龙韩峤。", "过江龙"),
        ("韩峤看破红尘，便在山上落发，长老与他取个法名，叫做了尘。", "了尘"),
        ("韩峤爱说话，村里人给他起了个外号叫韩大嘴。", "韩大嘴"),
        ("韩峤生得头大，因此得了个绰号，叫做铁头。", "铁头"),
        ("韩峤大破北兵，天子大喜，加封他为镇北侯。", "镇北侯"),
        ("那一天风很大。“血手人屠”韩峤站在城头。", "血手人屠"),
        ("韩峤使得一手好棍，村里人都叫他过江龙。", "过江龙"),
        ("御史韩峤上了一本，韩御史便回家去了。", "韩御史"),
        ("天子封韩峤为靖南王。靖南王谢恩。", "靖南王"),
        ("韩峤进封齐王，镇守江陵。", "齐王"),
        ("安乐侯韩峤挺身而出。", "安乐侯"),
        ("这韩大人名唤韩峤，为人宽厚。", "韩大人"),
        ("众人都问。韩公子笑道：“列位差矣，我韩峤岂是那等人？”", "韩公子"),
        ("太守问他。子岳道：“小人就是韩峤。”", "子岳"),
        ("韩峤来了。乃韩林之子，名峤，字子岳。", "子岳"),
    ],
)
def test_introduced_or_equated_name_has_words_of_full_name(text, alias):
    assert parse_names(text, f"韩峤 {alias}")[alias].words == ("峤", "韩")


def test_nickname_of_relative_is_not_given_to_named_person():
    parts = parse_names("韩峤的太太外号叫大喇叭，很是厉害。", "韩峤 大喇叭")
    assert parts["大喇叭"].words != parts["韩峤"].words


def test_introduction_does_not_inherit_owner_of_distant_introduction():
    text = f"韩峤，字子岳。{'那一天的风很大。' * 8}沈朗，绰号过江龙。"
    assert parse_names(text, "韩峤 子岳 沈朗 过江龙")["过江龙"].words == ("朗", "沈")


def test_nickname_has_no_owner_if_sentence_names_two_people():
    parts = parse_names("韩峤见了沈朗，给他起了个外号叫过江龙。", "韩峤 沈朗 过江龙")
    assert parts["过江龙"].words != parts["韩峤"].words


def test_unlisted_japanese_surname_is_no_familiar_name():
    parts = parse_names("小林美咲来了。美咲问小林同学。", "小林美咲 美咲 小林同学")
    assert parts["小林同学"].surname == "小林"


def test_familiar_name_is_not_introduced_again():
    text = "韩峤，字子岳。" + "子岳来了。" * 20 + "沈朗笑了。" * 30 + "沈朗，字子岳。"
    assert parse_names(text, "韩峤 子岳 沈朗")["子岳"].words == ("峤", "韩")


def test_unlisted_surname_is_learnt_from_given_name():
    parts = parse_names("酆晓川来了。晓川坐下。酆先生笑了。", "酆晓川 晓川 酆先生")
    assert (parts["酆晓川"].given, parts["酆先生"].surname) == ("晓川", "酆")


@pytest.mark.parametrize("word", ["此時", "列公", "小弟", "俱各", "仁兄", "太太"])
def test_pronoun_adverb_or_formula_is_no_name(word):
    assert parse_names(f"那一天的风很大，{word}道：“走罢。”", simplify_text(word)) == {}


@pytest.mark.parametrize(
    ("name", "gender"),
    [("鳳四老爹", "male"), ("梅三爷", "male"), ("雷大娘", "female"), ("武氏", "female")],
)
def test_title_decides_gender(name, gender):
    assert parse_name(name).gender == gender


def test_birth_order_name_means_bearer_in_nearest_household(annotate_text):
    text = (
        "王家的老二叫王安。王安一进门，老二的脸就红了。\n\n李彪排行第二。李彪一走，老二就后悔了。"
    )
    mentions = find_birth_order_mentions(annotate_text(text, men="王安 李彪"))
    assert [mention.character for mention in mentions] == ["王安", "王安", "李彪"]


def test_title_stays_apart_from_name_that_it_is_listed_with():
    parts = parse_names("封韩峤为齐王。" + "齐王与韩峤同去。" * 4, "韩峤 齐王")
    assert parts["齐王"].words != parts["韩峤"].words


@pytest.mark.parametrize(
    ("name", "gender"), [("秋菊", "female"), ("梅香", "female"), ("韩英", "male")]
)
def test_classical_name_is_male_only_with_clear_surname(name, gender):
    assert parse_names(f"那一天的风很大，{name}走了进来。", name)[name].gender == gender


def test_child_takes_surname_of_father():
    parts = parse_names("高员外年过五十，只有一个女儿，名唤翠兰。", "高员外 翠兰")
    assert parts["翠兰"].words == ("翠兰", "高")


def test_surname_before_formal_title_is_no_pet_name():
    parts = parse_names("苏月白见了白小姐。" + "苏月白笑了。" * 5, "苏月白 白小姐")
    assert parts["白小姐"].surname == "白"


def test_bare_title_means_its_bearer(annotate_text):
    text = "韩知县升了堂。" * 3 + "沈朗跪下，县尊大怒。沈朗也想当知县。"
    entities = annotate_text(text, men="韩知县 沈朗")
    mentions = find_bare_title_mentions(entities)
    assert [(entities.document.get_text(m.tokens), m.character) for m in mentions] == [
        ("县尊", "韩知县")
    ]


def test_recurring_modern_words_are_no_names():
    text = (
        "黄立诚的身体晃了一下，目光落在屏幕上。系统根本没有反应。\n"
        "方驰打开游戏，努力回忆刚才的任务。黄立诚从上海回到了青岚镇。\n"
    )
    entities = CHINESE.recognize_entities(tokenize_text(text * 4).book)
    found = {entities.document.get_text(tokens): kind for tokens, kind in entities.spans}
    assert found == {"黄立诚": "PER", "方驰": "PER", "上海": "LOC", "青岚镇": "LOC"}


def test_invented_place_names_and_place_nouns_are_places():
    text = "林渊离开了落霞城，回到客栈。\n第二天，林渊进入断魂谷，又从断魂谷赶往落霞城。\n"
    entities = CHINESE.recognize_entities(tokenize_text(text).book)
    found = {entities.document.get_text(tokens): kind for tokens, kind in entities.spans}
    assert found == {"林渊": "PER", "落霞城": "LOC", "断魂谷": "LOC", "客栈": "LOC"}


@pytest.mark.parametrize(
    ("opening", "gender"),
    [("钱家兄弟二人，", "male"), ("他有两个儿子：", "male"), ("她们姐妹两个，", "female")],
)
def test_siblings_introduced_together_share_gender(annotate_text, opening, gender):
    text = f"{opening}老大钱守仁，老二叫钱守义，都怕周青。"
    evidence = find_gender_evidence(annotate_text(text, others="钱守仁 钱守义 周青"))
    stated = {item.character_id: item.text for item in evidence if item.kind == "description"}
    assert stated == {"钱守仁": gender, "钱守义": gender}


@pytest.mark.parametrize("elder", ["祖母", "祖父"])
def test_silent_grandparent_of_narrator_is_a_character(elder):
    text = f"我小的时候，{elder}住在后屋。我常去看{elder}，{elder}总是坐在窗前。陆明川走了进来。\n"
    assert resolve_aliases(text * 4).keys() >= {elder, "陆明川"}
