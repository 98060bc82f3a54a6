from novel2graph.components.attributes.classifier import ATTRIBUTES, TRUE_LABEL
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.training.annotations import load_annotations
from novel2graph.training.attributes import Example, load_labels, train_weights


def test_labels_name_annotated_people():
    people = {(a.book, p) for a in load_annotations("*") for p in a.names}
    labelled = {key[:2] for attribute in ATTRIBUTES["en"] for key in load_labels(attribute)}
    assert len(labelled) > 1000
    assert labelled - people == set()


def test_training_writes_loadable_weights_and_held_out_scores(tmp_path):
    examples = [
        Example(attribute, book, book, "pell", value, {"repetitions": count}, is_true)
        for attribute in ATTRIBUTES["en"]
        for book in "abcdefghij"
        for value, count, is_true in (("clerk", 5, True), ("king", 0, False))
    ]
    train_weights(examples, "en", tmp_path)
    model = FeatureClassifier.load(tmp_path / "occupations-en.npz")
    single, repeated = model.predict_probability([{"repetitions": n} for n in (0, 5)], TRUE_LABEL)
    assert single < 0.5 < repeated
    assert "100% of 10" in (tmp_path / "traits-en.md").read_text()
