"""Relation extraction: family, lovers, servants, friends and enemies.

`patterns` matches kinship terms, `phrases` resolves their owners, and `mentions` and `nearby` link
them to a referent. `statements` has the passage model read the best passages, and `supports` merges
both into a row for each sentence. `features` has the circumstances of each of the `candidates`,
from `proximity`, `surnames`, `address` and `courtship`. `scoring` classifies the supports, then the
candidates with features from `pooling`, and then again with `context`. `decoding` keeps those with
`evidence` and no surer `rivals`, and `consistency` makes of them a consistent, complete family.
"""
