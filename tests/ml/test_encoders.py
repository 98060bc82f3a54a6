import shutil

import numpy as np
import pytest

from novel2graph.errors import SetupError, UsageError
from novel2graph.ml import encoders
from novel2graph.ml.encoders import MINILM, MODEL_FILES, load_encoder
from novel2graph.ml.hub import download_encoder

TEXTS = [f"{number} kind words" + " and more" * (number % 3) for number in range(150)]


def test_vectors_depend_on_neither_order_nor_threads(monkeypatch):
    encoder = load_encoder()
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    expected = encoder.encode(TEXTS)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert np.array_equal(expected, encoder.encode(TEXTS[::-1])[::-1])


def test_minilm_copy_is_identified_by_digest_and_corruption_raises(tmp_path):
    directory = shutil.copytree(download_encoder(MINILM, MODEL_FILES), tmp_path / "copy")
    assert load_encoder(str(directory)).name == "minilm"
    (directory / "model.onnx").write_bytes(b"half a download")
    assert load_encoder(str(directory)).name.startswith("onnx-")
    with pytest.raises(SetupError, match="is damaged"):
        load_encoder(str(directory)).encode(["kind"])


@pytest.mark.parametrize(
    "name", ["minlm", "./minilm", "~/none/minilm", "models/minlm", "a/b/c", ""]
)
def test_missing_path_makes_no_hub_request(tmp_path, monkeypatch, name):
    (tmp_path / "models").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(encoders, "download_encoder", lambda *_: pytest.fail("asked the hub"))
    with pytest.raises(UsageError, match="no such directory"):
        load_encoder(name)


def test_directory_without_model_reports_required_files(tmp_path):
    with pytest.raises(SetupError, match=r"needs tokenizer\.json"):
        load_encoder(str(tmp_path))


def test_tokenizer_truncates_and_does_not_pad():
    encode_text = encoders._load_tokenizer(download_encoder(MINILM, MODEL_FILES) / "tokenizer.json")
    lengths = [len(encode_text(text)) for text in ("kind", "kind " * 500)]
    assert lengths == [3, encoders.MAX_TOKENS]
