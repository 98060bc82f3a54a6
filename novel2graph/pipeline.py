"""The components in order. This is the only wiring, for runs and for training alike."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Protocol

from novel2graph import __version__
from novel2graph.components.aliases.characters import drop_stale_merges
from novel2graph.components.aliases.generations import split_generations
from novel2graph.components.aliases.plain import PlainAliasResolver
from novel2graph.components.aliases.resolver import SECOND_PASS_LANGUAGES, AliasResolver
from novel2graph.components.aliases.second_pass import CharacterMerger
from novel2graph.components.attributes.classifier import ATTRIBUTES, AttributeClassifier
from novel2graph.components.component import Component
from novel2graph.components.cooccurrence import compute_cooccurrence
from novel2graph.components.coreference.cast import complete_characters
from novel2graph.components.coreference.character_ranking import CharacterRanker
from novel2graph.components.coreference.context_model import CONTEXT_MODEL_NAME, ContextModel
from novel2graph.components.coreference.pronouns import PronounResolver
from novel2graph.components.discourse import DiscourseAnnotator
from novel2graph.components.evidence import find_references
from novel2graph.components.gender import GenderClassifier
from novel2graph.components.ner.builtin import BuiltinRecognizer, EntityRecognizer
from novel2graph.components.passages.classifier import PassageClassifier, load_passage_model
from novel2graph.components.quotations.attribution import SpeakerAttributor
from novel2graph.components.quotations.label_characters import add_label_characters
from novel2graph.components.relations.extractor import BayesRelationExtractor, RelationExtractor
from novel2graph.components.relations.scoring import MODEL_NAMES as RELATION_MODEL_NAMES
from novel2graph.components.relations.scoring import RelationScorer
from novel2graph.components.sentiment.baseline import VaderSentimentClassifier
from novel2graph.components.sentiment.classifier import SentimentClassifier
from novel2graph.components.sentiment.couples import clear_past_hostility
from novel2graph.components.sentiment.description import describe_document
from novel2graph.components.sentiment.scoring import SentimentWeights, load_sentiment_weights
from novel2graph.components.sentiment_models import SentimentModels, load_sentiment_models
from novel2graph.components.tokenization import tokenize_book
from novel2graph.corrections.identity import correct_genders, correct_identities
from novel2graph.corrections.merging import (
    align_entities,
    apply_merged_ids,
    find_merged_ids,
    keep_merged_names,
)
from novel2graph.corrections.records import Corrections
from novel2graph.document import AnnotatedDocument, Document, RecognizedEntities, ResolvedEntities
from novel2graph.errors import UsageError
from novel2graph.languages.script import is_traditional
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.ml.digest import digest_files
from novel2graph.ml.encoders import Encoder, OnnxEncoder, OnnxTextModel, TextModel, load_encoder
from novel2graph.ml.weights import find_weights
from novel2graph.model import Book, Entity, LanguageCode, Summary
from novel2graph.progress import ProgressCallback, ignore_progress
from novel2graph.settings import Settings
from novel2graph.threads import start_task


class Stage[T](NamedTuple):
    """A cacheable step. Its output depends on the book, `key` and the weights of its components."""

    key: object
    load_components: Callable[[], object]
    compute: Callable[[], T]


class StageCache(Protocol):
    """Stores what each stage computed for one book. A getter computes what is not stored."""

    def get_entities(self, stage: Stage[ResolvedEntities], book: Book) -> ResolvedEntities: ...

    def get_annotations(
        self, stage: Stage[AnnotatedDocument], document: Document
    ) -> AnnotatedDocument: ...

    def get_merged_ids(self, stage: Stage[dict[str, str]]) -> dict[str, str]: ...

    def wrap_encoder(self, encoder: Encoder) -> Encoder:
        """Return an encoder that stores the vectors of `encoder`."""

    def wrap_model(self, model: OnnxTextModel) -> TextModel:
        """Return a model that stores the outputs of `model`."""


@dataclass(frozen=True, eq=False)
class Pipeline:
    """The components that `settings` name for `language`. Each is loaded on first use."""

    settings: Settings
    language: LanguageCode
    _classifiers: dict[str, FeatureClassifier] = field(default_factory=dict, init=False, repr=False)

    def run(
        self,
        book: Book,
        corrections: Corrections,
        cache: StageCache,
        progress: ProgressCallback = ignore_progress,
    ) -> Summary:
        """Return the summary of `book`, with the identities and genders of `corrections`."""
        self._passage_model.start_loading()
        passages = PassageClassifier(cache.wrap_model(self._passage_model))
        sentiment = self._build_sentiment(passages)  # A bad option fails before the work.
        relations: Component[AnnotatedDocument, Any, Any, AnnotatedDocument]
        relations = self._build_relations(passages)
        annotated = self.annotate_book(book, corrections, cache, progress)

        progress("colours")
        described = describe_document(annotated, self._wrap_heads(cache))
        # Only the decoding of relations needs the colours. Each thread runs Python code while the
        # other waits for the passage model.
        get_scored_relations = start_task(lambda: relations.generate_and_score(annotated))
        document = self._build_attributes(passages).run(described, sentiment.run(described))

        progress("families")
        document = relations.decode(document, *get_scored_relations())
        if self.settings.sentiment != "vader":
            document = clear_past_hostility(document)
        return self._build_summary(document)

    def annotate_book(
        self,
        book: Book,
        corrections: Corrections,
        cache: StageCache,
        progress: ProgressCallback = ignore_progress,
    ) -> AnnotatedDocument:
        """Return `book` with its final characters, speakers, genders and co-occurrence weights."""
        models = self._wrap_heads(cache)

        progress("names")
        entities = self.get_entities(book, cache)

        progress("speakers")
        stage = Stage(
            ("discourse", *self._entities_key),
            lambda: (self.recognizer, self.aliases, self.discourse),
            lambda: self._annotate_generations(entities),
        )
        document = cache.get_annotations(stage, entities.document)
        document = self._apply_merges(entities, document, corrections, cache)
        return self.add_attributes(document, models, corrections)

    def get_entities(self, book: Book, cache: StageCache) -> ResolvedEntities:
        """Return `resolve_entities` of `book`, from `cache` if it is there."""
        stage = Stage(
            ("entities", *self._entities_key),
            lambda: (self.recognizer, self.aliases),
            lambda: self.resolve_entities(book),
        )
        return cache.get_entities(stage, book)

    def recognize_entities(self, book: Book) -> RecognizedEntities:
        """Return the tokens of `book` and its typed names."""
        document = tokenize_book(book)
        return RecognizedEntities(document, self.recognizer.find_entities(document))

    def resolve_entities(self, book: Book) -> ResolvedEntities:
        """Return the characters of `book`, and the character behind each name."""
        entities = add_label_characters(self.aliases.run(self.recognize_entities(book)))
        is_plain = isinstance(self.aliases, PlainAliasResolver)
        return entities if is_plain else complete_characters(entities)

    def add_attributes(
        self, document: AnnotatedDocument, models: SentimentModels, corrections: Corrections
    ) -> AnnotatedDocument:
        """Return `document` with its co-occurrence weights and final genders."""
        characters = correct_genders(GenderClassifier(models).run(document), corrections)
        relations = compute_cooccurrence(document, self.settings.ties)
        return replace(document, characters=characters, relations=relations)

    def _wrap_heads(self, cache: StageCache) -> SentimentModels:
        return replace(self.heads, encoder=cache.wrap_encoder(self.heads.encoder))

    def _annotate_entities(self, entities: ResolvedEntities) -> AnnotatedDocument:
        if isinstance(self.heads.encoder, OnnxEncoder):  # New annotations need new vectors.
            self.heads.encoder.start_loading()
        return self.discourse.run(entities)

    def _annotate_generations(self, entities: ResolvedEntities) -> AnnotatedDocument:
        """Return the annotations of `entities`, with namesake children split from their parents."""
        document = self._annotate_entities(entities)
        split = split_generations(entities, document) if self.merger else entities
        return document if split is entities else self.discourse.run(split)

    def _apply_merges(
        self,
        entities: ResolvedEntities,
        document: AnnotatedDocument,
        corrections: Corrections,
        cache: StageCache,
    ) -> AnnotatedDocument:
        """Return `document` after the second alias pass, and then the user's `corrections`."""
        stage = Stage(
            ("second alias pass", *self._entities_key),
            lambda: (self.recognizer, self.aliases, self.discourse, self.merger),
            lambda: dict(self.merger.run(document)) if self.merger else {},
        )
        if ids := cache.get_merged_ids(stage):
            document = apply_merged_ids(document, document, ids)
        if not corrections.characters:
            return document
        entities = align_entities(entities, document)
        corrected = correct_identities(entities, corrections)
        if (merged_ids := find_merged_ids(entities, corrected)) is None:
            return keep_merged_names(entities, self._annotate_entities(corrected))
        return keep_merged_names(entities, apply_merged_ids(document, corrected, merged_ids))

    @property
    def _entities_key(self) -> tuple[object, ...]:
        return self._recognizer_name, self.settings.ner_model, self.settings.aliases

    @property
    def _recognizer_name(self) -> str:
        """The name of `recognizer`. The built-in one is not loaded for it."""
        return "builtin" if self.settings.ner == "builtin" else self.recognizer.name

    @cached_property
    def recognizer(self) -> EntityRecognizer:
        if self.settings.ner == "stanza":
            from novel2graph.components.ner.stanza import StanzaRecognizer

            return StanzaRecognizer(self.language, self.settings.ner_model)
        if self.settings.ner == "bert":
            from novel2graph.components.ner.bert import BertRecognizer

            return BertRecognizer(self.language, self.settings.ner_model)
        if self.language == "zh":
            from novel2graph.components.ner.tagger import TaggerRecognizer

            return TaggerRecognizer.load(self.settings.classifiers)
        return BuiltinRecognizer.load(self.language, self.settings.classifiers)

    @cached_property
    def aliases(self) -> AliasResolver | PlainAliasResolver:
        if self.settings.aliases == "plain":
            return PlainAliasResolver()
        return AliasResolver.load(self.language, self.settings.classifiers)

    @cached_property
    def merger(self) -> CharacterMerger | None:
        if self.settings.aliases == "plain" or self.language not in SECOND_PASS_LANGUAGES:
            return None
        return CharacterMerger.load(self.settings.classifiers)

    @cached_property
    def context_model(self) -> ContextModel | None:
        if self.language != "en":
            return None
        return ContextModel.load(find_weights(CONTEXT_MODEL_NAME, self.settings.classifiers))

    @cached_property
    def discourse(self) -> DiscourseAnnotator:
        pronouns, characters, *speakers = (
            self._load_classifier(f"{name}-{self.language}")
            for name in (
                *("pronouns", "pronoun-characters"),
                *("speakers", "speaker-evidence", "speaker-emissions"),
            )
        )
        return DiscourseAnnotator(
            PronounResolver(pronouns, self.context_model),
            SpeakerAttributor(*speakers),
            CharacterRanker(characters),
        )

    @cached_property
    def heads(self) -> SentimentModels:
        encoder = load_encoder(self.settings.encoder, self.language)
        return load_sentiment_models(encoder, self.language, self.settings.classifiers)

    @cached_property
    def passages(self) -> PassageClassifier:
        return PassageClassifier(self._passage_model)

    @property
    def sentiment(self) -> SentimentClassifier | VaderSentimentClassifier:
        return self._build_sentiment(self.passages)

    @property
    def attributes(self) -> AttributeClassifier:
        return self._build_attributes(self.passages)

    @property
    def relations(self) -> RelationExtractor | BayesRelationExtractor:
        return self._build_relations(self.passages)

    @cached_property
    def _passage_model(self) -> OnnxTextModel:
        return load_passage_model(self.language)

    @cached_property
    def _sentiment_weights(self) -> SentimentWeights:
        return load_sentiment_weights(self.language, self.settings.classifiers)

    def _build_sentiment(
        self, passages: PassageClassifier
    ) -> SentimentClassifier | VaderSentimentClassifier:
        if self.settings.sentiment != "vader":
            return SentimentClassifier(self._sentiment_weights, passages)
        if self.language != "en":
            raise UsageError("--sentiment vader reads English only. Use --sentiment classifier.")
        return VaderSentimentClassifier()

    def _build_attributes(self, passages: PassageClassifier) -> AttributeClassifier:
        names = ATTRIBUTES[self.language]
        models = {name: self._load_classifier(f"{name}-{self.language}") for name in names}
        return AttributeClassifier(passages, models)

    def _build_relations(
        self, passages: PassageClassifier
    ) -> RelationExtractor | BayesRelationExtractor:
        if self.settings.kinship == "bayes":
            return BayesRelationExtractor(self._load_classifier(f"kinship-bayes-{self.language}"))
        sentence_classifier = self._load_classifier(f"kinship-{self.language}")
        names = (f"{name}-{self.language}" for name in RELATION_MODEL_NAMES)
        scorer = RelationScorer(*map(self._load_classifier, names))
        return RelationExtractor(sentence_classifier, passages, scorer)

    def _load_classifier(self, name: str) -> FeatureClassifier:
        if name not in self._classifiers:
            path = find_weights(name, self.settings.classifiers)
            self._classifiers[name] = FeatureClassifier.load(path)
        return self._classifiers[name]

    def _build_summary(self, document: AnnotatedDocument) -> Summary:
        book = document.document.book
        character_ids = {m.tokens: m.character for m in document.mentions if m.kind == "name"}
        return Summary(
            title=book.title,
            author=book.author,
            language=book.language,
            traditional=book.language == "zh" and is_traditional(book.text),
            engines=self._describe_engines(),
            chapters=book.chapters,
            characters=drop_stale_merges(document.characters),
            relations=tuple(document.relations),
            entities=tuple(
                Entity(*document.document.get_span(tokens), entity_type, character_ids.get(tokens))
                for tokens, entity_type in document.spans
            ),
            quotes=tuple(document.quotes),
            text=book.text,
            skipped=book.skipped,
            up_to=book.up_to,
            references=find_references(document),
        )

    def _describe_engines(self) -> Mapping[str, str]:
        """Return what a result records of how it was made."""
        settings, directory = self.settings, self.settings.classifiers
        digest = directory and digest_files(directory.glob("*.npz"))
        return {
            "novel2graph": __version__,
            "ner": self._recognizer_name,
            "aliases": settings.aliases,
            "ties": settings.ties,
            "encoder": self.heads.encoder.name,
            "sentiment": settings.sentiment,
            "kinship": settings.kinship,
            "classifiers": f"own-{digest}" if digest else "shipped",
        }


@lru_cache(maxsize=2)
def load_pipeline(settings: Settings, language: LanguageCode, version: str = "") -> Pipeline:
    """Return one pipeline for any number of books. Another `version` loads the models again."""
    return Pipeline(settings, language)
