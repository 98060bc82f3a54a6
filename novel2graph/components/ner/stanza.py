"""Named entity recognition with Stanza, filtered by its part-of-speech tags."""

from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from novel2graph.components.ner.passages import build_passages, find_overlapping_words
from novel2graph.components.ner.postprocessing import postprocess_entities
from novel2graph.document import Document, EntitySpan
from novel2graph.errors import SetupError
from novel2graph.extras import require_extra
from novel2graph.ml.digest import digest_files
from novel2graph.ml.hub import configure_hub_client, guard_download
from novel2graph.ml.tags import LabelledSpan, Passage
from novel2graph.model import LanguageCode

PROCESSORS = "tokenize,pos,ner"
SENTENCES_PER_BATCH = 1000
# "Hence Pell", "the Thames", "Pell said". Not "de" or "van", which are tagged as prepositions.
_NON_BOUNDARY_POS_TAGS = frozenset({"ADV", "AUX", "CCONJ", "DET", "INTJ", "PRON", "SCONJ", "VERB"})


class _Language(NamedTuple):
    code: str
    is_pretokenized: bool  # If False, Stanza segments the words.


_LANGUAGES = {"en": _Language("en", True), "zh": _Language("zh-hans", False)}


class StanzaRecognizer:
    """A recognizer with models from the read-only `directory`, or else from Stanza's cache."""

    def __init__(self, language: LanguageCode, directory: Path | str | None = None) -> None:
        require_extra("stanza", "--ner stanza")
        self._language = _LANGUAGES[language]
        self._directory = Path(directory).expanduser() if directory else None
        self.name = "stanza"
        if self._directory:
            model_paths = list(self._directory.glob(f"{self._language.code}/*/*.pt"))
            if not model_paths or not (self._directory / "resources.json").is_file():
                raise self._build_missing_models_error()
            self.name = f"stanza-{digest_files(model_paths)}"

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name})"

    def find_entities(self, document: Document) -> list[EntitySpan]:
        return postprocess_entities(document, self._tag_sentences(document))

    def _tag_sentences(self, document: Document) -> Iterator[tuple[range, list[LabelledSpan]]]:
        passages = list(build_passages(document, spaced=self._language.is_pretokenized).items())
        for start in range(0, len(passages), SENTENCES_PER_BATCH):
            batch = passages[start : start + SENTENCES_PER_BATCH]
            parses = self._pipeline.bulk_process([passage.text for _, passage in batch])
            for (sentence, passage), parse in zip(batch, parses, strict=True):
                yield sentence, list(_extract_proper_names(passage, parse))

    @cached_property
    def _pipeline(self) -> Any:
        configure_hub_client()
        import stanza

        build_pipeline = partial(
            stanza.Pipeline,
            self._language.code,
            processors=PROCESSORS,
            tokenize_pretokenized=self._language.is_pretokenized,
            tokenize_no_ssplit=True,
            logging_level="ERROR",
        )
        if not self._directory:
            command = self._format_download_command("DIRECTORY")
            with guard_download("Stanza's models", command, "--ner-model DIRECTORY"):
                return build_pipeline(download_method=stanza.DownloadMethod.REUSE_RESOURCES)
        try:
            return build_pipeline(dir=str(self._directory), download_method=None)
        except Exception as error:  # From torch or Stanza itself.
            raise self._build_missing_models_error() from error

    def _build_missing_models_error(self) -> SetupError:
        directory = Path(self._directory or "").as_posix()
        return SetupError(
            f"Stanza's '{self._language.code}' models in {directory} are missing or damaged. "
            f"Run: {self._format_download_command(directory)}"
        )

    def _format_download_command(self, directory: str) -> str:
        call = f"stanza.download({self._language.code!r}, {directory!r}, processors={PROCESSORS!r})"
        return f'python -c "import stanza; {call}"'


def _extract_proper_names(passage: Passage, parse: Any) -> Iterator[LabelledSpan]:
    """Yield the entities of `parse` with a proper noun, trimmed to valid boundary words."""
    for entity in parse.ents:
        pos_tags = [token.words[0].upos for token in entity.tokens]
        if "PROPN" in pos_tags:
            valid_tokens = [
                token
                for token, pos_tag in zip(entity.tokens, pos_tags, strict=True)
                if pos_tag not in _NON_BOUNDARY_POS_TAGS
            ]
            yield LabelledSpan(
                find_overlapping_words(
                    passage, valid_tokens[0].start_char, valid_tokens[-1].end_char
                ),
                entity.type,
            )
