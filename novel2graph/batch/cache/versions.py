"""Cache key components for the package's code and weights, libraries, and the user's models."""

import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from novel2graph.batch.cache.store import compute_key
from novel2graph.files import CLASSIFIERS, TRAINING_DATA
from novel2graph.ml.digest import digest_files
from novel2graph.settings import Settings

_PACKAGE = Path(__file__).parents[2]
_DOWNSTREAM_PACKAGES = {"cli", "network", "output"}


@cache
def compute_code_digest() -> str:
    """Return a machine-independent digest of the package's code, weights and training rows."""
    return digest_files(_list_package_files())


@cache
def compute_installation_digest() -> str:
    """Return a digest of the package's files and the libraries' versions, without reading them."""
    distributions = {
        path.name for directory in sys.path for path in Path(directory).glob("*.dist-info")
    }
    return compute_key(sorted(distributions), _digest_file_status(_list_package_files()))


def compute_model_digest(settings: Settings) -> str:
    """Return a digest of the size and timestamps of the model files that `settings` names.

    The files can be gigabytes, so their contents are not read.
    """
    locations = [
        settings.classifiers,
        settings.ner_model,
        (settings.encoder or "").removeprefix("use:"),
    ]
    directories = [Path(name).expanduser().absolute() for name in locations if name]
    return _digest_file_status(path for directory in directories for path in directory.rglob("*"))


def _list_package_files() -> list[Path]:
    """Return the paths that a summary can depend on."""
    sources = [path for path in _PACKAGE.iterdir() if path.name not in _DOWNSTREAM_PACKAGES]
    paths = [*sources, *CLASSIFIERS.iterdir(), *TRAINING_DATA.glob("??/*")]
    paths += [path for source in sources for path in source.rglob("*")]
    return [path for path in paths if path.suffix not in ("", ".pyc")]


def _digest_file_status(paths: Iterable[Path]) -> str:
    statuses = [(path, path.stat()) for path in sorted(paths, key=str) if path.is_file()]
    return compute_key(
        [(path, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for path, each in statuses]
    )
