"""Migration of version 1 classifier headers, whose features had other names."""

import re
import tomllib
from pathlib import Path
from typing import Any

RENAMES_PATH = Path(__file__).with_name("version_1_features.toml")


def migrate_header(classifier: str, header: dict[str, Any]) -> dict[str, Any]:
    """Return the version 1 `header` of the file named `classifier` with current feature names."""
    if "features" not in header:
        return header
    tables = tomllib.loads(RENAMES_PATH.read_text(encoding="utf-8"))
    renames = tables.get(re.sub(r"-(en|zh)$", "", classifier), {})

    def rename_feature(feature: str) -> str:
        for pattern, replacement in renames.items():
            if match := re.fullmatch(f"(?:{pattern})(?P<value>=.*)?", feature):
                feature = match.expand(replacement) + (match["value"] or "")
        return feature

    # A feature that was added since has no weight in such a file, and so no effect.
    features = list(map(rename_feature, header["features"]))
    return header | {"features": features, "open_vocabulary": True}
