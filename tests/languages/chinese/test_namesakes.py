import re

import pytest

from novel2graph.languages.chinese.names.book_parsing import MIN_NAMESAKE_DISTANCE, split_namesakes
from novel2graph.training.novels import tokenize_lines

FILLER = "天色已晚，众人各自散去。" * (MIN_NAMESAKE_DISTANCE // 10)


@pytest.mark.parametrize(
    ("link", "group_sizes"), [("王平之妻", [3]), ("李彪之妻", [2, 1]), ("却说那", [3])]
)
def test_reintroduced_wife_is_another_woman_only_with_another_husband(link, group_sizes):
    text = f"王平之妻刘氏端上茶来，刘氏坐下。{FILLER}{link}刘氏出门去了。"
    spans = [range(*match.span()) for match in re.finditer("刘氏", text)]
    groups = split_namesakes(tokenize_lines(text, "zh"), "刘氏", spans)
    assert list(map(len, groups)) == group_sizes
