"""The serialisation of each cached record. A stage's sequences are columns, which load quickly."""

import io
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from functools import partial
from itertools import repeat
from operator import attrgetter, itemgetter
from typing import Any, Literal, get_args, get_origin, get_type_hints

import msgspec
import numpy as np

from novel2graph.batch.cache.store import Codec
from novel2graph.document import AnnotatedDocument, Document, ResolvedEntities
from novel2graph.ml.weights import Array
from novel2graph.model import Book, Summary

_encode_value = partial(msgspec.msgpack.encode, enc_hook=lambda scalar: scalar.item())


def build_entities_codec(book: Book) -> Codec[ResolvedEntities]:
    """Return the codec of the entities of `book`, which is not stored again."""

    def encode_entities(entities: ResolvedEntities) -> bytes:
        return _encode_value([_encode_record(entities.document), _encode_record(entities)])

    def decode_entities(data: bytes) -> ResolvedEntities:
        document, entities = msgspec.msgpack.decode(data)
        document = _decode_record(Document, document, book=book)
        return _decode_record(ResolvedEntities, entities, document=document)

    return Codec("stages", encode_entities, decode_entities, 0)


def build_annotation_codec(document: Document) -> Codec[AnnotatedDocument]:
    """Return the codec of the annotations of `document`, which is not stored again."""

    def decode_annotations(data: bytes) -> AnnotatedDocument:
        return _decode_record(AnnotatedDocument, msgspec.msgpack.decode(data), document=document)

    return Codec(
        "stages", lambda value: _encode_value(_encode_record(value)), decode_annotations, 0
    )


def _encode_record(record: Any) -> dict[str, Any]:
    """Return the fields of `record` by name, except the records that it is based on."""
    types = get_type_hints(type(record))
    names = (field.name for field in fields(record) if field.name not in ("book", "document"))
    return {
        name: _encode_column(getattr(record, name), *get_args(types[name]))
        if get_origin(types[name]) is Sequence
        else getattr(record, name)
        for name in names
    }


def _decode_record[T](record_type: type[T], encoded: dict[str, Any], **shared: Any) -> T:
    types = get_type_hints(record_type)
    decoded = {
        name: _decode_column(value, *get_args(types[name]))
        if get_origin(types[name]) is Sequence
        else msgspec.convert(value, types[name])
        for name, value in encoded.items()
    }
    return record_type(**decoded, **shared)


def _encode_column(values: Sequence[Any], item_type: Any) -> Sequence[Any]:
    """Return `values` as a column for each field of `item_type`. Equal strings are stored once."""
    if item_type is range:
        return [list(map(attrgetter(bound), values)) for bound in ("start", "stop")]
    if hasattr(item_type, "_fields"):
        return [
            _encode_column(list(map(itemgetter(index), values)), field_type)
            for index, field_type in enumerate(get_type_hints(item_type).values())
        ]
    if _is_string_type(item_type):
        indices = {value: index for index, value in enumerate(dict.fromkeys(values))}
        return [list(indices), list(map(indices.__getitem__, values))]
    return values


def _decode_column(column: list[Any], item_type: Any) -> list[Any]:
    """Return the values of `item_type` for which `_encode_column` returned `column`."""
    if item_type is range:
        return list(map(range, *column, strict=True))
    if hasattr(item_type, "_fields"):
        columns = map(_decode_column, column, get_type_hints(item_type).values(), strict=True)
        return list(map(tuple.__new__, repeat(item_type), zip(*columns, strict=True)))
    if _is_string_type(item_type):
        distinct_values, indices = column
        return list(map(distinct_values.__getitem__, indices))
    return msgspec.convert(column, list[item_type])


def _is_string_type(item_type: Any) -> bool:
    return item_type is str or get_origin(item_type) is Literal


def _encode_vectors(vectors: Array) -> bytes:
    file = io.BytesIO()
    np.save(file, vectors)
    return file.getvalue()


def _build_decoder[T](value_type: type[T]) -> Callable[[bytes], T]:
    return lambda data: msgspec.msgpack.decode(data, type=value_type)


BOOK: Codec[Book] = Codec("stages", _encode_value, _build_decoder(Book), 0)
MERGED_IDS: Codec[dict[str, str]] = Codec(
    "stages", _encode_value, _build_decoder(dict[str, str]), 0
)
MODEL_OUTPUTS: Codec[dict[str, bytes]] = Codec(
    "stages", _encode_value, _build_decoder(dict[str, bytes]), 0
)
VECTORS: Codec[Array] = Codec("stages", _encode_vectors, lambda data: np.load(io.BytesIO(data)), 0)
SUMMARY: Codec[Summary] = Codec(
    "results", lambda summary: _encode_value(replace(summary, text="")), _build_decoder(Summary)
)
