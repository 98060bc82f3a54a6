import pytest

from novel2graph.components.relations.surnames import SurnameFeatures
from novel2graph.model import Character


def compute_features(woman, man):
    characters = [Character("woman", "", woman, 9, "female"), Character("man", "", man, 9, "male")]
    features = SurnameFeatures(characters, "en").compute_features("woman", "man")
    return {name for name, value in features if value}


def test_stray_alias_does_not_make_a_surname_a_given_name():
    features = compute_features({"Miss Pell": 20}, {"Mr. Pell": 90, "Pell Farm": 1})
    assert "has_same_surname" in features


def test_unlisted_given_name_is_no_surname():
    assert "has_different_surname" not in compute_features({"Vrenna": 40}, {"Mr. Pell": 9})


@pytest.mark.parametrize("wife", ["Mrs. Owen", "Mrs. Owen Pell"])
def test_wife_uses_the_given_name_of_her_husband(wife):
    features = compute_features({wife: 30}, {"Owen": 200, "Owen Pell": 3, "Mr. Owen": 2})
    assert "uses_husband_name" in features
    assert "has_different_surname" not in features
