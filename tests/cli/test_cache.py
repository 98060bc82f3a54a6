import os
import shutil
from pathlib import Path

import pytest
from cli.sample_books import HARBOUR, replace_names

import novel2graph
from novel2graph import pipeline
from novel2graph.batch.cache import store
from novel2graph.batch.cache.store import Cache, Codec
from novel2graph.files import CLASSIFIERS
from novel2graph.ml.encoders import OnnxTextModel

MERGE = '[[character]]\nname = "Owen"\nmerge = "Jasper"\n'
SPLIT = '[[character]]\nname = "Owen"\nsplit = "Owen Finch"\n'
ALL_STAGES = ["entities", "discourse", "attributes"]


@pytest.fixture(name="stages")
def build_stage_recorder(cache, monkeypatch):
    """Return a function that summarises the book and returns the names of the stages that ran."""
    stage_names = []

    def record_calls(owner, method, name):
        stage = getattr(owner, method)
        monkeypatch.setattr(owner, method, lambda *args: stage_names.append(name) or stage(*args))

    def record_stages(**options):
        stage_names.clear()
        novel2graph.summarise("harbour.txt", **options)
        return list(stage_names)

    record_calls(pipeline.Pipeline, "resolve_entities", "entities")
    record_calls(pipeline.DiscourseAnnotator, "run", "discourse")
    record_calls(pipeline.Pipeline, "add_attributes", "attributes")
    assert record_stages() == ALL_STAGES
    return record_stages


def test_only_invalidated_stages_are_recomputed(stages):
    assert stages() == []
    Path("cast.toml").write_text('[[character]]\nname = "Owen"\nrename = "O."\nsentiment = -1')
    assert stages(cast="cast.toml") == []
    Path("cast.toml").write_text(MERGE)
    assert stages(cast="cast.toml") == stages(ties="sentence") == ["attributes"]
    Path("cast.toml").write_text(SPLIT)
    assert stages(cast="cast.toml") == ["discourse", "attributes"]
    assert stages(aliases="plain") == stages(up_to=2) == ALL_STAGES


def test_merge_does_not_rerun_a_batch_of_passages(cache, monkeypatch):
    batches, encode = [], OnnxTextModel._encode_batch

    def record_batch(model, batch):
        if type(model) is OnnxTextModel and len(batch[0]) > 1:
            batches.append(repr(batch))
        return encode(model, batch)

    monkeypatch.setattr(OnnxTextModel, "_encode_batch", record_batch)
    novel2graph.summarise("harbour.txt")
    assert (first_batches := set(batches))
    batches.clear()
    Path("cast.toml").write_text(MERGE)
    novel2graph.summarise("harbour.txt", cast="cast.toml")
    assert first_batches.isdisjoint(batches)


def test_result_does_not_depend_on_thread_count(monkeypatch):
    results = []
    for thread_count in "14":
        monkeypatch.setenv("OMP_NUM_THREADS", thread_count)
        results.append(novel2graph.summarise("harbour.txt", cache=False))
    assert results[0] == results[1]


def test_edit_with_same_size_and_mtime_invalidates_cache(stages):
    status = Path("harbour.txt").stat()
    Path("harbour.txt").write_text(replace_names(HARBOUR, Owen="Hugh"))
    os.utime("harbour.txt", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert novel2graph.summarise("harbour.txt").character("Hugh").name == "Hugh Finch"


def test_new_code_or_weights_invalidate_cache(stages, monkeypatch):
    Path("mine").mkdir()
    shutil.copy(CLASSIFIERS / "gender-en.npz", "mine")
    assert "attributes" in stages(classifiers="mine")
    assert stages(classifiers="mine") == []
    shutil.copy(CLASSIFIERS / "sentiment-en.npz", "mine")
    assert "attributes" in stages(classifiers="mine")
    monkeypatch.setattr("novel2graph.batch.jobs.compute_installation_digest", lambda: "newer")
    assert stages() == ALL_STAGES


def test_cached_result_equals_uncached_result(cache):
    Path("cast.toml").write_text(MERGE)
    for options in ({}, {"cast": "cast.toml"}):
        fresh = novel2graph.summarise("harbour.txt", cache=False, **options)
        assert [novel2graph.summarise("harbour.txt", **options) for _ in "12"] == [fresh, fresh]


@pytest.mark.parametrize(
    "corrupt_entry", [lambda data: data[:-9], lambda data: data[:40] + b"?" + data[41:]]
)
def test_corrupt_entry_is_cache_miss(stages, cache, corrupt_entry):
    for path in cache.glob("*/*"):
        path.write_bytes(corrupt_entry(path.read_bytes()))
    assert stages() == ALL_STAGES
    assert stages() == []


def test_no_cache_neither_reads_nor_writes(stages, cache):
    assert stages(cache=False) == ALL_STAGES
    shutil.rmtree(cache)
    stages(cache=False)
    assert not cache.exists()


def test_unwritable_cache_is_ignored(cache, command):
    cache.write_text("a file is in the way")
    assert command("harbour.txt --format json").status == 0


def test_least_recently_used_entries_are_evicted(tmp_path, monkeypatch):
    cache, raw = Cache(tmp_path / "cache"), Codec("stages", bytes, bytes, compression=0)
    keys = [letter * 40 for letter in "abc"]
    for age, key in enumerate(keys):
        cache.put(key, raw, bytes(100))
        os.utime(cache.directory / "stages" / key, (age, age))
    cache.get(keys[0], raw)
    monkeypatch.setitem(store.MAX_TIER_BYTES, "stages", 250)
    cache.evict_entries()
    assert [key for key in keys if cache.get(key, raw)] == [keys[0], keys[2]]


def test_cache_clear_removes_book_text_and_nothing_else(cache, command):
    command("harbour.txt --format json")
    (cache.parent / "gutenberg").mkdir()
    foreign_paths = {cache / "emma.txt", cache / "stages/notes", cache.parent / "gutenberg/a.txt"}
    interrupted_path = cache / "stages" / f".{'0' * 32}.part"
    for path in (*foreign_paths, interrupted_path, cache.parent / "gutenberg/45.txt"):
        path.write_text(HARBOUR)
    status, out, _ = command("cache clear")
    assert status == 0 and f"Removed 1 file (0.0 MB) from {cache.parent / 'gutenberg'}" in out
    assert set(filter(Path.is_file, cache.parent.rglob("*"))) == foreign_paths
    assert any((cache.parent / "encoders").iterdir())
    assert "holds no book text" in command("cache clear").out


def test_merge_reassigns_quotations_and_pronouns():
    Path("cast.toml").write_text(MERGE)
    before, after = (
        novel2graph.summarise("harbour.txt", cast=cast) for cast in (None, "cast.toml")
    )
    both = [before.character(name) for name in ("Owen", "Jasper")]
    owen = after.character("Owen")
    assert owen.mentions == sum(owen.presence) == sum(part.mentions for part in both)
    assert [quote.speaker == owen.id for quote in after.quotes] == [
        quote.speaker in {part.id for part in both} for quote in before.quotes
    ]
    assert not any(quote.speaker == quote.hearer == owen.id for quote in after.quotes)
