"""English name spans and their parts."""

import numpy as np
import pytest

from novel2graph.components.ner.builtin import BuiltinRecognizer
from novel2graph.components.tokenization import tokenize_book
from novel2graph.languages.english.names.parts import find_formal_names, parse_name
from novel2graph.readers import book_from_text

RECOGNIZER = BuiltinRecognizer.load("en")
PREAMBLE = "The rain fell on the orchard all day, and nothing was picked.\n\n"


def find_person_names(text):
    document = tokenize_book(book_from_text(PREAMBLE + text))
    spans = RECOGNIZER.find_entities(document)
    return [document.get_text(span.tokens) for span in spans if span.type == "PER"]


@pytest.mark.parametrize(
    "name",
    [
        *("Enomoto-sensei", "Hina-chan", "Jiwon-ssi", "Meenakshi-ji", "Kemal Bey"),
        *("Owen “Big Tack” Marsh", "Leonard ‘Kipper’ Stroud", 'Tony "the Hammer" Russo'),
        *("Owen 'Doc' Marsh", "Ivy “Lady Luck” Pell"),
        *("DI Finch", "DCI Nora Finch", "PC Lamb", "Sgt Bhatti", "Senior Sergeant Doyle"),
        *("Mx. Rowan", "Ms. Hope", "Mrs. Darling", "Mrs. Love", "Mr. Dear", "Dr. No"),
        *("Grace Darling", "Miz Tate", "Mis' Tate", "Marster Pell"),
        *("Seán Ó Briain", "Fatima bint Yusuf", "Maria de los Santos"),
    ],
)
def test_name_is_one_person_span(name):
    text = f"{name} came in and sat down.\n\n“It is late,” said {name} at last."
    assert find_person_names(text) == [name, name]


@pytest.mark.parametrize("pronoun", ["Everyone", "Someone", "Nobody", "Somebody", "No One"])
def test_indefinite_pronoun_is_no_name(pronoun):
    assert find_person_names(f"{pronoun} laughed. “Sit,” {pronoun} said. " * 3) == []


@pytest.mark.parametrize("setting", ["In June", "Last April", "On Monday", "In Florence"])
def test_setting_is_split_from_subject(setting):
    names = find_person_names(f"{setting} Martin married Nora. “Good,” said Martin.")
    assert names.count("Martin") == 2


def test_month_in_full_name_is_kept():
    text = "June Martin came in and smiled. In June Martin we had a friend."
    assert find_person_names(text) == ["June Martin", "June Martin"]


def test_word_of_full_name_has_lower_person_threshold():
    document = tokenize_book(book_from_text("Conrad Voight came. We saw Voight near Orn."))
    candidates = RECOGNIZER.generate_candidates(document)
    person_probabilities = {"conrad voight": 0.9, "voight": 0.3, "orn": 0.3}
    labels = RECOGNIZER.type_classifier.labels
    scores = np.zeros((len(candidates), len(labels)))
    scores[:, labels.index("PER")] = [person_probabilities.get(key, 0) for key in candidates]
    scores[:, labels.index("other")] = 1 - scores.sum(axis=1)
    spans = RECOGNIZER.decode(document, candidates, scores)
    assert [document.get_text(span.tokens) for span in spans] == ["Conrad Voight", "Voight"]


def test_endearment_before_name_is_dropped():
    assert find_person_names("“Darling Nora, come in,” said Owen.") == ["Nora", "Owen"]


@pytest.mark.parametrize(
    ("name", "title", "words"),
    [
        ("Enomoto-sensei", "sensei", "enomoto"),
        ("Seo Jiwon-ssi", "ssi", "seo jiwon"),
        ("Chhabra-sahab", "sahib", "chhabra"),
        ("Nuri Effendi", "effendi", "nuri"),
        ("Peter Chan", "", "peter chan"),
        ("Min-ji", "", "min-ji"),
        ("Uncle Pasha", "uncle", "pasha"),
        ("Yue'er", "", "yue"),
        ("A-Yue", "", "yue"),
        ("Xiao Yue", "", "yue"),
        ("Owen “Big Tack” Marsh", "", "owen big tack marsh"),
        ("DI Finch", "inspector", "finch"),
        ("Detective Chief Inspector Finch", "inspector", "finch"),
        ("Lieutenant-Colonel Finch", "colonel", "finch"),
        ("Deputy Director Cha", "director", "cha"),
        ("Di Finch", "", "di finch"),
        ("Mis' Tate", "mrs", "tate"),
        ("Nana Bríd", "grandmother", "brid"),
        ("Abu Samir", "", "abu-samir"),
        ("Mahmoud al-Masri", "", "mahmoud masri"),
        ("Anil Das", "", "anil das"),
        ("Mr. St. Clair", "mr", "st-clair"),
        ("Pyotr Petrovitch", "", "pyotr petrovich"),
    ],
)
def test_title_and_words_are_parsed(name, title, words):
    assert (parse_name(name).title, " ".join(parse_name(name).words)) == (title, words)


@pytest.mark.parametrize(
    ("name", "given", "surname", "gender"),
    [
        ("Lin Yue", "yue", "lin", "unknown"),
        ("Seo Jiwon", "jiwon", "seo", "unknown"),
        ("Lee Marsh", "lee", "marsh", "unknown"),
        ("DS Finch", "", "finch", "unknown"),
        ("Mx. Finch", "", "finch", "unknown"),
        ("Doña Maria", "maria", "", "female"),
        ("Umm Samir", "", "umm-samir", "female"),
        ("Ivan Ilyitch", "ivan", "", "male"),
        ("Ivan Kuzmich", "ivan", "", "male"),
        ("Ivan Petrowitsch", "ivan", "", "male"),
        ("Ulita Kuzminitchna", "ulita", "", "female"),
        ("Owen Fitch", "owen", "fitch", "male"),
    ],
)
def test_given_name_surname_and_gender_are_parsed(name, given, surname, gender):
    parts = parse_name(name)
    assert (parts.given, parts.surname, parts.gender) == (given, surname, gender)


@pytest.mark.parametrize(
    ("pet_form", "formal_name"),
    [
        ("bobbie", "roberta"),
        ("daisy", "margaret"),
        ("dunechka", "avdotya"),
        ("ninochka", "nina"),
        ("miguelito", "miguel"),
        ("carmencita", "carmen"),
        ("hanschen", "johann"),
        ("paulette", "paula"),
        ("yue'er", "yue"),
    ],
)
def test_pet_form_maps_to_formal_name(pet_form, formal_name):
    assert formal_name in find_formal_names(pet_form)
