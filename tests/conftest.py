"""Isolate the tests from the user's cache directory, and keep their overhead low."""

import gc
import os

import pytest

from novel2graph.files import get_cache_directory

# The matrices are small, so idle BLAS and PyTorch threads would only spin. NumPy is not loaded yet.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("MKL_NUM_THREADS", "1")
gc.set_threshold(200_000)  # A full collection of the imported libraries takes 0.4 s.

pytest_plugins = ["ml.tiny_models"]


@pytest.fixture(scope="session")
def create_cache_directory(tmp_path_factory):
    """A factory of cache directories, empty except for a link to the downloaded encoders."""
    encoders = get_cache_directory() / "encoders"
    encoders.mkdir(parents=True, exist_ok=True)

    def create_directory():
        directory = tmp_path_factory.mktemp("cache")
        (directory / "encoders").symlink_to(encoders, target_is_directory=True)
        return directory

    return create_directory


@pytest.fixture(scope="session", autouse=True)
def isolate_cache(create_cache_directory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NOVEL2GRAPH_CACHE", str(create_cache_directory()))
        yield


@pytest.fixture(scope="session", autouse=True)
def share_jax_compilations(tmp_path_factory):
    """Compile each JAX program once for all tests and their subprocesses."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JAX_COMPILATION_CACHE_DIR", str(tmp_path_factory.mktemp("jax")))
        patch.setenv("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")
        yield
