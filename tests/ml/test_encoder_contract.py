"""Contract tests for sentence encoders. USE runs tensorflow-hub on a tiny model."""

import shutil

import numpy as np
import pytest

from novel2graph.errors import SetupError, UsageError
from novel2graph.ml.encoders import load_encoder

TEXTS = ["a kind and gentle woman", "she was a gentle and kind woman", "rain fell on Tuesday"]


@pytest.fixture(scope="module", params=["minilm", pytest.param("use", marks=pytest.mark.extras)])
def encoder(request):
    if request.param == "use":
        return load_encoder(f"use:{request.getfixturevalue('use_directory')}", "en")
    return load_encoder(request.param, "en")


def test_encode_returns_one_unit_vector_per_text(encoder):
    texts = [*TEXTS, "", " ", "林黛玉 🙂", "long " * 5000]
    vectors = encoder.encode(texts)
    assert vectors.dtype == np.float32 and vectors.ndim == 2 and len(vectors) == len(texts)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-4)
    assert encoder.encode([]).shape == (0, vectors.shape[1])


def test_paraphrases_have_higher_cosine_similarity(encoder):
    kind, gentle, rain = encoder.encode(TEXTS)
    assert kind @ gentle > kind @ rain + 0.3


def test_encode_preserves_order_and_is_deterministic(encoder):
    texts = [*TEXTS[::-1], *(f"day {number}" for number in range(300)), *TEXTS]
    vectors, expected = encoder.encode(texts), encoder.encode(TEXTS)
    np.testing.assert_allclose(vectors[-3:], expected, atol=0.02)
    np.testing.assert_allclose(vectors[:3], expected[::-1], atol=0.02)
    np.testing.assert_array_equal(vectors, encoder.encode(texts))


@pytest.mark.extras
def test_use_name_is_content_digest_and_corrupt_model_raises(use_directory, tmp_path):
    copy = shutil.copytree(use_directory, tmp_path / "copy")
    name = load_encoder(f"use:{use_directory}").name
    assert load_encoder(f"use:{copy}").name == name
    (copy / "saved_model.pb").write_bytes(b"cut short")
    damaged = load_encoder(f"use:{copy}")
    assert damaged.name != name
    with pytest.raises(SetupError, match="damaged"):
        damaged.encode(TEXTS)


@pytest.mark.extras
def test_missing_use_directory_raises_usage_error(tmp_path):
    with pytest.raises(UsageError, match=r"no saved_model\.pb"):
        load_encoder(f"use:{tmp_path / 'nowhere'}")
