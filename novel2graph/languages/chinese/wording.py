"""Chinese wording for relation labels and character descriptions."""

from novel2graph.languages.wording import WordingRules, read_roles

RULES = WordingRules(
    roles=read_roles("zh"),
    role_template="{names}的{role}",
    narrator="叙述者",
    comma="，",
    last_comma="和",
    semicolon="；",
    list_comma="、",
)
