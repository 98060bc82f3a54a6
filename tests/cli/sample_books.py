"""Small original stories, fixture files and helpers for the CLI tests."""

import json
from pathlib import Path

FIXTURES = Path(__file__).parent / "fixtures"

ONE = """Chapter 1

Ivy Pell came down to the harbour early. "Good morning, Owen," said Ivy.

"Good morning, Ivy," said Owen Finch. Owen was kind, and he carried her basket.

Mr. Crane watched them from the door. "You are late, Owen," said Mr. Crane.

"I am sorry, Mr. Crane," said Owen. Ivy laughed, and she took back her basket.

"Come along, Owen," said Ivy. Mr. Crane frowned, and he shut the door.

"""
TWO = """Chapter 2

"Where is the boat?" asked Ivy. Owen pointed, and he smiled at Ivy.

"Out there," said Owen. A man called Stranger Tom waved, and a gull sat on the mast.

"Nobody owns it," said Mr. Crane. The cook said nothing. Later the cook went home.

"We shall see, Mr. Crane," said Ivy. Owen nodded, and he followed Ivy home.

"""
THREE = """Chapter 3

That night Jasper Quill knocked. "I am your father, Ivy," said Jasper.

"My father!" cried Ivy. Jasper Quill was cruel, and he struck Owen.

"Leave her, Jasper," said Owen. Mr. Crane, whose name was Silas Crane, ran for help.

"Never," said Jasper. Ivy wept, and she turned from her father Jasper.

"""
HARBOUR = ONE + TWO + THREE


def replace_names(text, **names):
    """Return `text` with each key of `names` replaced by its value."""
    for old, new in names.items():
        text = text.replace(old, new)
    return text


def load_result(stem, directory="outputs"):
    return json.loads(Path(directory, f"{stem}.json").read_bytes())


def read_files(directory="outputs"):
    """Return the content of each visible file under `directory`, by relative path."""
    paths = filter(Path.is_file, Path(directory).rglob("[!.]*"))
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


# It shares only a given name with HARBOUR.
ORCHARD = replace_names(
    ONE + TWO, Pell="Marsh", Owen="Hugh", Finch="Dale", Crane="Abbot", Tom="Ned"
)
SEQUEL = replace_names(ONE + TWO, harbour="market", basket="lantern")
