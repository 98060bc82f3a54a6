"""English wording for relation labels and character descriptions."""

from novel2graph.languages.wording import WordingRules, read_roles

RULES = WordingRules(
    roles=read_roles("en"),
    role_template="{role} of {names}",
    narrator="the narrator",
    comma=", ",
    last_comma=" and ",
    semicolon="; ",
)
