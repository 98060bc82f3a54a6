"""Content digests of model files: moving a model keeps its cache keys, retraining does not."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from novel2graph.errors import SetupError


def digest_files(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, paths)):
        try:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise SetupError(f"cannot read {path}: {error.strerror}. Make it readable.") from error
    return digest.hexdigest()[:12]
