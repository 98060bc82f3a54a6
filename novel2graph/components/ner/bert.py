"""Named entity recognition with any Hugging Face token-classification model."""

from functools import cached_property
from itertools import chain

from novel2graph.components.ner.passages import build_passages
from novel2graph.components.ner.postprocessing import get_entity_type, postprocess_entities
from novel2graph.document import Document, EntitySpan
from novel2graph.errors import UsageError
from novel2graph.extras import require_extra
from novel2graph.ml.digest import digest_files
from novel2graph.ml.tagger import Tagger, resolve_model_directory
from novel2graph.model import LanguageCode

DEFAULT_MODELS: dict[LanguageCode, str] = {
    "en": "dslim/bert-base-NER@d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc",
}
_MODEL_FILES = ("*.safetensors", "*.bin", "*.json", "vocab.txt")


class BertRecognizer:
    """A recognizer that lazily loads `model`: a directory, or a hub name with `@revision`."""

    def __init__(self, language: LanguageCode, model: str | None = None) -> None:
        require_extra("bert", "--ner bert")
        if not model and language not in DEFAULT_MODELS:
            raise UsageError(
                f"--ner bert has no default model for the language '{language}'. Name one with "
                "--ner-model, or make one with `novel2graph train names`."
            )
        self._source = str(model or DEFAULT_MODELS[language])
        self.name = f"bert:{self._source}"
        if directory := resolve_model_directory(self._source):
            self.name = f"bert-{digest_files(chain(*map(directory.glob, _MODEL_FILES)))}"

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name})"

    def find_entities(self, document: Document) -> list[EntitySpan]:
        passages = build_passages(document)
        spans = self._tagger.predict_spans(list(passages.values()))
        return postprocess_entities(document, zip(passages, spans, strict=True))

    @cached_property
    def _tagger(self) -> Tagger:
        tagger = Tagger.load(self._source)
        if "PER" not in map(get_entity_type, tagger.labels):
            raise UsageError(
                f"{self._source} has no label for people, only {', '.join(tagger.labels[:6])}. "
                "Choose a model that tags PER, or make one with `novel2graph train names`."
            )
        return tagger
