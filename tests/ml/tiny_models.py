"""Fixtures of tiny models, built in seconds with Stanza, TensorFlow and transformers."""

import json
import random
from itertools import product

import pytest

from novel2graph.training.bert_names import train_names
from novel2graph.training.fine_tuning import TrainingConfig

# Each word is `text/part of speech/tag`. As in OntoNotes, titles lie outside the names, and
# "'s" and "the" inside. "Hush" is a false name, for the part-of-speech filter to drop.
PEOPLE = [
    "Mara/PROPN/B-PERSON",
    "Ivy/PROPN/B-PERSON",
    "Owen/PROPN/B-PERSON",
    "Owen/PROPN/B-PERSON Pell/PROPN/I-PERSON",
    "Mara/PROPN/B-PERSON Voss/PROPN/I-PERSON",
    "Mr./PROPN/O Pell/PROPN/B-PERSON",
    "Mrs./PROPN/O Pell/PROPN/B-PERSON",
]
ENGLISH = [
    "{} met/VERB/O {} in/ADP/O Tarnwick/PROPN/B-GPE ./PUNCT/O",
    "{} thanked/VERB/O {} on/ADP/O Monday/PROPN/B-DATE ./PUNCT/O",
    "{} took/VERB/O {} 's/PART/I-PERSON hand/NOUN/O ./PUNCT/O",
    "Hush/INTJ/B-PERSON ,/PUNCT/O said/VERB/O {} to/ADP/O {} ./PUNCT/O",
    "{} and/CCONJ/O {} crossed/VERB/O the/DET/B-LOC Sull/PROPN/I-LOC ./PUNCT/O",
]
CHINESE_PEOPLE = ["沈青禾/PROPN/B-PERSON", "陆远/PROPN/B-PERSON", "沈/PROPN/B-PERSON 姑娘/NOUN/O"]
CHINESE = [
    "{} 在/ADP/O 云州/PROPN/B-GPE 遇见/VERB/O {} 。/PUNCT/O",
    "{} 看着/VERB/O {} 。/PUNCT/O",
]
NO_DROPOUT = "--dropout 0 --word_dropout 0"


def generate_sentences(language):
    templates, people = (ENGLISH, PEOPLE) if language == "en" else (CHINESE, CHINESE_PEOPLE)
    lines = [template.format(*pair) for template in templates for pair in product(people, repeat=2)]
    random.Random(0).shuffle(lines)
    return [[tuple(word.split("/")) for word in line.split()] for line in lines]


def format_bio_corpus(language):
    """Return a BIO corpus in `language`, with one token (in Chinese, one character) per line."""

    def format_lines(sentence):
        for text, _, tag in sentence:
            tag = "O" if text in ("Hush", "the") else "B-LOC" if text == "Sull" else tag
            for index, token in enumerate([text] if language == "en" else text):
                yield f"{token} {tag.replace('B-', 'I-') if index else tag}\n"

    return "\n".join("".join(format_lines(sentence)) for sentence in generate_sentences(language))


def build_stanza(directory):
    packages = dict.fromkeys(["tokenize", "pos", "ner"], "tiny")
    resources = {name: {"tiny": {}} for name in packages} | {"packages": {"default": packages}}
    (directory / "resources.json").write_text(json.dumps({"en": resources, "zh-hans": resources}))
    for code, language in ("en", "en"), ("zh-hans", "zh"):
        _train_stanza_taggers(directory, code, generate_sentences(language))
    _train_stanza_tokenizer(directory, "zh-hans", generate_sentences("zh"))


def _build_stanza_options(directory, code, processor, extra_options):
    options = f"--shorthand {code}_tiny --cpu --save_name tiny.pt --hidden_dim 32 {extra_options}"
    return [*options.split(), "--save_dir", str(directory / code / processor)]


def _train_stanza_taggers(directory, code, corpus):
    from stanza.models import ner_tagger, tagger

    conllu, ner_path = directory / "train.conllu", directory / "train.json"
    rows = (
        "".join(
            f"{n}\t{text}\t{text}\t{pos}\t{pos}\t_\t{n - 1}\t{'dep' if n > 1 else 'root'}\t_\t_\n"
            for n, (text, pos, _) in enumerate(sentence, start=1)
        )
        for sentence in corpus
    )
    conllu.write_text("\n".join(rows) + "\n", encoding="utf-8")
    ner_path.write_text(json.dumps([[{"text": w[0], "ner": w[2]} for w in s] for s in corpus]))
    shared_options = (
        f"--no_pretrain --optim adam --lr 0.02 --max_steps 40 --eval_interval 40 {NO_DROPOUT} "
        "--word_emb_dim 16 --char_emb_dim 16 --char_hidden_dim 16 --batch_size 32 --num_layers 1"
    )
    pos = (
        f"{shared_options} --lang {code} --no_second_optim --deep_biaff_hidden_dim 16 "
        "--tag_emb_dim 16 --composite_deep_biaff_hidden_dim 16 --transformed_dim 16"
    )
    for main, processor, extra_options, data in (
        (tagger.main, "pos", pos, str(conllu)),
        (ner_tagger.main, "ner", shared_options, str(ner_path)),
    ):
        files = ["--train_file", data, "--eval_file", data]
        main([*_build_stanza_options(directory, code, processor, extra_options), *files])


def _train_stanza_tokenizer(directory, code, corpus):
    from stanza.models import tokenizer

    text, labels = directory / "train.txt", directory / "train.labels"
    text.write_text("\n\n".join("".join(w[0] for w in s) for s in corpus), encoding="utf-8")
    # 1 marks the last character of a word, and 2 that of a sentence.
    ends = ("".join("1".rjust(len(w[0]), "0") for w in s)[:-1] + "2" for s in corpus)
    labels.write_text("\n\n".join(ends))
    extra_options = (
        f"--lang {code} --steps 60 --lr0 0.02 --dropout 0 --unit_dropout 0 --batch_size 8"
    )
    (directory / "mwt.json").write_text("[]")
    files = ["--txt_file", text, "--label_file", labels, "--mwt_json_file", directory / "mwt.json"]
    files += ["--dev_txt_file", text, "--dev_label_file", labels]
    tokenizer.main(
        [*_build_stanza_options(directory, code, "tokenize", extra_options), *map(str, files)]
    )


def build_use(directory):
    """Save a model with USE's signature (strings to `(n, 512)`) that sums random word vectors."""
    import tensorflow as tf

    class TinyUse(tf.Module):
        def __init__(self):
            self.table = tf.Variable(tf.random.stateless_normal([4096, 512], seed=[0, 0]))

        @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
        def __call__(self, texts):
            normalised = tf.strings.regex_replace(tf.strings.lower(texts), "[[:punct:]]", " ")
            words = tf.strings.to_hash_bucket_fast(tf.strings.split("<s> " + normalised), 4096)
            return tf.reduce_sum(tf.gather(self.table, words), axis=1)

    tf.saved_model.save(TinyUse(), str(directory))


def build_bert(directory):
    """Save an untrained BERT with 32 positions. "Tarnwick" and "Mr." are two tokens each."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    english = {word[0].rstrip(".") for sentence in generate_sentences("en") for word in sentence}
    chinese = {c for sentence in generate_sentences("zh") for word in sentence for c in word[0]}
    tokens = (english | chinese | {"Tarn", "##wick", ".", "'", "s"}) - {"Tarnwick", "'s", ""}
    vocab = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(tokens)]
    token_ids = {token: token_id for token_id, token in enumerate(vocab)}
    BertTokenizer(vocab=token_ids, do_lower_case=False).save_pretrained(directory)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(vocab),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=32,
    )
    BertModel(config).save_pretrained(directory)


def _build_model_directory(factory, build):
    directory = factory.mktemp(build.__name__)
    build(directory)
    return directory


@pytest.fixture(scope="session")
def stanza_directory(tmp_path_factory):
    return _build_model_directory(tmp_path_factory, build_stanza)


@pytest.fixture(scope="session")
def use_directory(tmp_path_factory):
    return _build_model_directory(tmp_path_factory, build_use)


@pytest.fixture(scope="session")
def untrained_bert(tmp_path_factory):
    return _build_model_directory(tmp_path_factory, build_bert)


@pytest.fixture(scope="session")
def corpora(tmp_path_factory):
    directory = tmp_path_factory.mktemp("corpora")
    for language in "en", "zh":
        (directory / f"{language}.bio").write_text(format_bio_corpus(language), encoding="utf-8")
    return directory


@pytest.fixture(scope="session")
def bert_directory(tmp_path_factory, untrained_bert, corpora):
    """Return a directory with one fine-tuned NER model per language code."""
    directory = tmp_path_factory.mktemp("bert")
    for language, epochs in ("en", 30), ("zh", 100):
        config = TrainingConfig(str(untrained_bert), epochs, learning_rate=0.005)
        train_names(corpora / f"{language}.bio", [], config, directory / language, print)
    return directory
