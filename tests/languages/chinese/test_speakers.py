import pytest

CHARACTERS = {"women": "沈秋 小翠", "men": "王平 李安"}


@pytest.mark.parametrize(
    ("text", "speakers"),
    [
        ("王平谓李安曰：“天色已晚。”李安曰：“且宿一夜。”", "王平 李安"),
        ("小翠见沈秋来了，忙起身笑道：“快请坐。”", "小翠"),
        ("小翠拉着沈秋道：“快请坐。”", "小翠"),
        ("小翠正在扫地，只听沈秋道：“快请坐。”", "沈秋"),
        ("沈秋的丫头小翠走来，向王平说道：“茶好了。”", "小翠"),
        ("王平看了信。想了半日，方说道：“我去。”又道：“明日就走。”", "王平 王平"),
        ("王平问李安曰：“汝从何来？”答曰：“从江东来。”", "王平 李安"),
        ("王平道：「走罢。」李安道：「再等一等。」", "王平 李安"),
        ("“下雨了。”沈秋低声说。\n\n“我带了伞。”王平回答。", "沈秋 王平"),
        ("“下雨了，”沈秋对王平说，“我们回去吧。”", "沈秋 沈秋"),
        ("坐在窗边的沈秋忽然说：“下雨了。”", "沈秋"),
        ("沈秋走到窗前，王平跟在后面。\n\n“下雨了。”她说。\n\n“是啊。”他说。", "沈秋 王平"),
        (
            "“你去哪儿了？”沈秋问。\n\n“去码头了。”王平说。\n\n“船到了吗？”\n\n“还没有。”",
            "沈秋 王平 沈秋 王平",
        ),
    ],
)
def test_speaker_is_found_in_each_tag_pattern(annotate_text, text, speakers):
    assert [quote.speaker for quote in annotate_text(text, **CHARACTERS).quotes] == speakers.split()


@pytest.mark.parametrize("tag", ["众人都笑道", "一个船夫道", "船夫道"])
def test_non_character_quotation_has_no_speaker(annotate_text, tag):
    annotated = annotate_text(f"王平道：“谁去？”{tag}：“去不得。”李安道：“我去。”", **CHARACTERS)
    assert [quote.speaker for quote in annotated.quotes] == ["王平", None, "李安"]


def test_goal_of_tag_is_addressee(annotate_text):
    annotated = annotate_text("沈秋和李安都在。王平向李安道：“你先走。”", **CHARACTERS)
    assert annotated.quotes[0].hearer == "李安"


def test_leading_tags_are_not_play_labels(annotate_text):
    annotated = annotate_text(
        "王平道：“走罢。”说完便走。\n\n李安道：“且慢。”\n\n" * 4, **CHARACTERS
    )
    assert {annotated.document.get_text(quote) for quote in annotated.document.quotes} == {
        "“走罢。”",
        "“且慢。”",
    }


def test_only_a_singular_pronoun_is_a_mention(annotate_text):
    annotated = annotate_text("沈秋进了门，她很累。她们都睡了，其他的灯也灭了。", **CHARACTERS)
    assert [m.tokens.start for m in annotated.mentions if m.kind == "pronoun"] == [6]
