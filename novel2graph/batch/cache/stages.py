"""Caching of pipeline stages and model calls, applied from outside the components."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from threading import Lock

from novel2graph.batch.cache import codecs
from novel2graph.batch.cache.store import Cache, Codec, compute_key
from novel2graph.document import AnnotatedDocument, Document, ResolvedEntities
from novel2graph.ml.encoders import Encoder, OnnxTextModel, TextModel
from novel2graph.ml.weights import Array
from novel2graph.model import Book
from novel2graph.pipeline import Stage


@dataclass(frozen=True)
class BookStageCache:
    """The `pipeline.StageCache` of the book that `book_key` identifies.

    If `is_keyed_by_weights`, a stage's key has the digests of its components, and so outlasts a
    change of other weights. If not, `book_key` must identify all weights, and a hit loads none.
    """

    cache: Cache
    book_key: str
    is_keyed_by_weights: bool = False

    def get_entities(self, stage: Stage[ResolvedEntities], book: Book) -> ResolvedEntities:
        return self._get_or_compute(stage, codecs.build_entities_codec(book))

    def get_annotations(
        self, stage: Stage[AnnotatedDocument], document: Document
    ) -> AnnotatedDocument:
        return self._get_or_compute(stage, codecs.build_annotation_codec(document))

    def get_merged_ids(self, stage: Stage[dict[str, str]]) -> dict[str, str]:
        return self._get_or_compute(stage, codecs.MERGED_IDS)

    def wrap_encoder(self, encoder: Encoder) -> Encoder:
        return CachedEncoder(encoder, self.cache, self.book_key)

    def wrap_model(self, model: OnnxTextModel) -> TextModel:
        key = compute_key(self.book_key, "passage scores")
        outputs = self.cache.get(key, codecs.MODEL_OUTPUTS) or {}
        return CachedTextModel(model, self.cache, key, outputs)

    def _get_or_compute[T](self, stage: Stage[T], codec: Codec[T]) -> T:
        components = stage.load_components() if self.is_keyed_by_weights else None
        key = compute_key(self.book_key, stage.key, components)
        return self.cache.get_or_compute(key, codec, stage.compute)


@dataclass(frozen=True)
class CachedTextModel:
    """Caches the `outputs` of `model` by batch, so a correction reruns only the changed batches."""

    model: OnnxTextModel
    cache: Cache
    key: str
    outputs: dict[str, bytes]
    _write_lock: Lock = field(default_factory=Lock)  # The last write must have every batch.

    def predict(self, texts: Sequence[str]) -> Array:
        stored_count = len(self.outputs)
        rows = self.model.predict(texts, self.outputs)
        if len(self.outputs) > stored_count:
            with self._write_lock:
                self.cache.put(self.key, codecs.MODEL_OUTPUTS, self.outputs.copy())
        return rows


@dataclass(frozen=True)
class CachedEncoder:
    """Caches whole calls, not single texts.

    An int8 model's vector for a text depends slightly on the rest of its batch, and a result must
    not depend on the contents of the cache.
    """

    encoder: Encoder
    cache: Cache
    book_key: str

    @property
    def name(self) -> str:
        return self.encoder.name

    def encode(self, texts: Sequence[str]) -> Array:
        distinct = sorted(set(texts))
        key = compute_key(self.book_key, self.name, distinct)
        vectors = self.cache.get_or_compute(
            key, codecs.VECTORS, lambda: self.encoder.encode(distinct)
        )
        row_indices = {text: row for row, text in enumerate(distinct)}
        return vectors[[row_indices[text] for text in texts]]
