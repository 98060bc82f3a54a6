import numpy as np
import pytest
from components.pipelines import classify_sentiment
from opencc import OpenCC

from novel2graph import summarise
from novel2graph.cli import main
from novel2graph.components.gender import GenderClassifier
from novel2graph.components.sentiment_models import load_sentiment_models
from novel2graph.ml.encoders import load_encoder
from novel2graph.output.descriptions import get_role_noun

STORY = """第一章 渡口

沈秋兰在渡口开了一家茶馆。沈秋兰很善良，她常常帮助过路的穷人。沈秋兰的弟弟沈志远在河上撑船。

“姐，赵德彪又来了。”沈志远低声说。

“别怕，有我在。”沈秋兰温柔地说。

赵德彪走进茶馆，他一脚踢翻了桌子。赵德彪十分贪婪，又很残忍，镇上的人都恨他。

“这个月的钱呢？”赵德彪恶狠狠地问。

“已经交过了。”沈秋兰说。

赵德彪狞笑着说：“交过了就再交一回。”

第二章 夜航

沈志远很勇敢，他连夜撑船去县里告状。沈秋兰站在岸上，她一直望着那盏灯。

“路上小心。”沈秋兰说。

“放心吧。”沈志远笑着回答。

赵德彪威胁船夫，又诬陷沈志远偷了他的船。三天以后，赵德彪被带走了，他再也没有回来。
"""


@pytest.fixture(scope="module")
def models():
    return load_sentiment_models(load_encoder(None, "zh"), language="zh")


def get_attributes(result, convert=str):
    return {
        convert(c.name): (c.gender, c.sentiment, c.mentions, tuple(map(convert, c.traits)))
        for c in result.characters
    }


def test_modern_text_yields_gender_sentiment_and_kinship():
    result = summarise(text=STORY)
    actual = {c.name: (c.gender, np.sign(c.sentiment)) for c in result.characters[:3]}
    assert actual == {"沈秋兰": ("female", 1), "沈志远": ("male", 1), "赵德彪": ("male", -1)}
    assert [relation.kinds for relation in result.relations if relation.kinds] == [("sibling",)]


def test_both_scripts_give_one_result_each_in_its_own_script():
    simplified, traditional = summarise(text=STORY), summarise(text=OpenCC("s2t").convert(STORY))
    assert get_attributes(traditional, OpenCC("t2s").convert) == get_attributes(simplified)
    assert "貪婪" in traditional.character("趙德彪").traits


def test_gender_is_predicted_without_gendered_pronouns(annotate_text, models):
    text = (
        "王平问阿蘅道：“姑娘从那里来？”阿蘅道：“妾从江东来。”王平见他走了，也自回去。\n\n"
        "王平向阿蘅道：“姑娘请坐。”阿蘅向王平道：“将军请坐。”\n\n"
        "阿蘅、阿蕖都来了，阿蕖、阿蘅又都去了。阿芒没有来。"
    )
    annotated = annotate_text(text, others="王平 阿蘅 阿蕖 阿芒")
    genders = {
        character.name: character.gender for character in GenderClassifier(models).run(annotated)
    }
    assert genders == {"王平": "male", "阿蘅": "female", "阿蕖": "female", "阿芒": "unknown"}


def test_full_name_is_male_evidence_unless_addressed_as_woman(annotate_text, models):
    scene = "王平问李蘅道：“奶奶从那里来？”李蘅道：“妾从江东来。”\n\n"
    annotated = annotate_text(scene * 12 + "张顺来了。" * 6, men="王平 李蘅", others="张顺")
    genders = {c.name: c.gender for c in GenderClassifier(models).run(annotated)}
    assert genders == {"王平": "male", "李蘅": "female", "张顺": "male"}


@pytest.mark.parametrize(
    ("sentence", "sign"),
    [
        ("王平为人忠厚。", 1),
        ("善良的王平来了。", 1),
        ("王平心狠手辣。", -1),
        ("逆贼王平来了。", -1),
        ("王平并不善良。", -1),
        ("王平被人陷害。", 0),
        ("王平好像来了。", 0),
    ],
)
def test_sentence_sets_sentiment_sign(annotate_text, models, sentence, sign):
    (character,), _ = classify_sentiment(annotate_text(sentence * 3, men="王平"), models)
    assert np.sign(character.sentiment or 0) == sign


def test_encoder_accepts_both_scripts_and_unknown_text():
    texts = ["善良", "仁厚", "残忍", "殘忍", "", "abc"]
    kind, humane, cruel, traditional, empty, latin = load_encoder(None, "zh").encode(texts)
    assert kind @ humane > kind @ cruel
    assert np.array_equal(cruel, traditional)
    assert np.linalg.norm(kind) == pytest.approx(1)
    assert not empty.any() and not latin.any()


def test_user_labelled_adjective_sets_sentiment(tmp_path):
    rows = tmp_path / "rows.csv"
    rows.write_bytes("text,label\n貪婪,positive\n殘忍,positive\n".encode("big5"))
    assert main(["train", "sentiment", "--data", str(rows), "--out", str(tmp_path / "own")]) == 0
    assert summarise(text=STORY, classifiers=tmp_path / "own").character("赵德彪").sentiment > 0.1


@pytest.mark.parametrize(
    ("conversion", "locale", "legend", "role"),
    [("t2s", "zh", "敌对", "亲戚"), ("s2t", "zh-Hant", "敵對", "親戚")],
)
def test_captions_follow_script_of_book(tmp_path, conversion, locale, legend, role):
    result = summarise(text=OpenCC(conversion).convert(STORY))
    result.save(tmp_path / "story.html")
    page = (tmp_path / "story.html").read_text(encoding="utf-8")
    assert f'<html lang="{locale}"' in page and legend in page
    assert get_role_noun("relative", "male", True, result.locale) == role
