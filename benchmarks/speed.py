"""Time whole processes, side by side, with their peak memory. Run it on an idle machine.

python benchmarks/speed.py DATA [--extras-python PYTHON] [--repeat 3] [--only "War and Peace" ...]

DATA is the directory of public books that docs/accuracy.md describes. Each case starts with nothing
cached but the encoder, unless it names a run to come before it. No case has a timeout, and one that
fails does not stop the others.
"""

import argparse
import compileall
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from statistics import median
from typing import NamedTuple

import novel2graph
from novel2graph.files import get_cache_directory

BENCHMARKS = Path(__file__).parent
COMMAND = ("-m", "novel2graph")
MERGE = 'format = 1\n[[character]]\nname = "Kitty"\nmerge = ["Mary"]\n'
SPLIT = 'format = 1\n[[character]]\nname = "Elizabeth"\nsplit = ["Eliza"]\n'
RENAME = 'format = 1\n[[character]]\nname = "Kitty"\nrename = "Kitty Bennet"\n'
THREAD_VARIABLES = {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"}
NOVEL = "Pride and Prejudice"  # Each ratio is to this case.


class Case(NamedTuple):
    """A case that `needs_extras` runs once, in an interpreter with PyTorch and Selenium."""

    arguments: tuple[object, ...]
    warm_up: tuple[object, ...] = ()
    needs_extras: bool = False
    reports_own_timing: bool = False  # In the last line of its output.


class Measurement(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float
    output: str


class CaseError(Exception):
    """A process failed. The message is its output."""


def build_case(*arguments: object, warm_up: tuple[object, ...] = ()) -> Case:
    return Case((*COMMAND, *arguments), (*COMMAND, *warm_up) if warm_up else ())


def generate_name_text(count: int) -> str:
    rng = random.Random(0)
    names: set[str] = set()
    while len(names) < count:
        syllables = (rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(4))
        names.add("".join(syllables).title())
    pairs = zip(sorted(names), rng.sample(sorted(names), count), strict=True)
    return "".join(f'"Come in," said {one}, and {other} smiled.\n\n' for one, other in pairs)


def build_cases(data: Path, input_directory: Path) -> dict[str, Case]:
    pride, formats = data / "pdnc/PrideAndPrejudice.txt", data / "formats"
    inputs = {
        "ten.txt": pride.read_text(encoding="utf-8") * 10,
        "names.txt": generate_name_text(20_000),
        "merge.toml": MERGE,
        "split.toml": SPLIT,
        "rename.toml": RENAME,
        "words.csv": "text,label\nsnarky,negative\nwholesome,positive\n",
    }
    for name, text in inputs.items():
        (input_directory / name).write_text(text, encoding="utf-8")
    api = f"import novel2graph; novel2graph.summarise({str(pride)!r}).save('book.pdf')"
    story, ten = BENCHMARKS.parent / "series/1-the-ferry-bell.txt", input_directory / "ten.txt"
    every_format = "pdf,svg,png,dot,html,json,gexf,graphml,csv,txt"
    return {
        "--help": build_case("--help"),
        "--version": build_case("--version"),
        "A short story": build_case(story),
        NOVEL: build_case(pride),
        "To Have and to Hold": build_case(data / "litbank/original/2807_to_have_and_to_hold.txt"),
        "The baseline on Pride and Prejudice": Case(
            (BENCHMARKS / "bert_baseline.py", pride), needs_extras=True
        ),
        "The Python API, to PDF": Case(("-c", api)),
        "Again with another --top": build_case(pride, "--top", 12, warm_up=(pride,)),
        "Again in every format": build_case(pride, "--format", every_format, warm_up=(pride,)),
        "Again with --view family": build_case(pride, "--view", "family", warm_up=(pride,)),
        "Again with --view core": build_case(pride, "--view", "core", warm_up=(pride,)),
        "Again with a new name": build_case(
            pride, "--cast", input_directory / "rename.toml", warm_up=(pride,)
        ),
        "Again with a merge": build_case(
            pride, "--cast", input_directory / "merge.toml", warm_up=(pride,)
        ),
        "Again with a split": build_case(
            pride, "--cast", input_directory / "split.toml", warm_up=(pride,)
        ),
        "Again with --view guide": build_case(pride, "--view", "guide", warm_up=(pride,)),
        "Then the review prompt": build_case("review", pride, warm_up=(pride,)),
        "Then who": build_case("who", "Lizzy", pride, warm_up=(pride,)),
        "Then analyse": build_case("analyse", pride, warm_up=(pride,)),
        "Its report": Case(
            (BENCHMARKS / "pictures.py", pride), needs_extras=True, reports_own_timing=True
        ),
        "EPUB": build_case(formats / "pride-and-prejudice-standardebooks.epub"),
        "HTML": build_case(formats / "anne-of-green-gables.htm"),
        "DOCX": build_case(formats / "alice-in-wonderland.docx"),
        "PDF": build_case(formats / "a-tale-of-two-cities.pdf"),
        "War and Peace": build_case(data / "long/war-and-peace.txt"),
        "The six Anne books": build_case(data / "series/anne"),
        "红楼梦": build_case(data / "chinese/hongloumeng.txt"),
        "Ten times Pride and Prejudice": build_case(ten),
        "who on a short story": build_case("who", "Hetty", story),
        "analyse on a short story": build_case("analyse", story),
        "The review prompt of a short story": build_case("review", story),
        "Then who, ten times": build_case("who", "Lizzy", ten, warm_up=(ten,)),
        "Then analyse, ten times": build_case("analyse", ten, warm_up=(ten,)),
        "Then the review prompt, ten times": build_case("review", ten, warm_up=(ten,)),
        "20,000 names": build_case(input_directory / "names.txt"),
        "train sentiment": build_case(
            "train", "sentiment", "--data", input_directory / "words.csv", "--out", "."
        ),
        "analyse on 100 novels": build_case("analyse", data / "litbank/original"),
    }


def measure_process(python: str, arguments: tuple[object, ...], directory: Path) -> Measurement:
    """Return the cost of the interpreter `python` with `arguments`, run in `directory`."""
    environment = {
        name: value for name, value in os.environ.items() if name not in THREAD_VARIABLES
    }
    environment["NOVEL2GRAPH_CACHE"] = str(directory / "cache")
    with (directory / "log").open("w+") as log:
        started = time.perf_counter()
        process = subprocess.Popen(
            [python, *map(str, arguments)],
            cwd=directory,
            env=environment,
            stdout=log,
            stderr=log,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
    output = (directory / "log").read_text(encoding="utf-8", errors="replace").strip()
    if status:
        raise CaseError(output)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Measurement(seconds, usage.ru_utime + usage.ru_stime, megabytes, output)


def measure_case(case: Case, python: str) -> Measurement:
    with tempfile.TemporaryDirectory() as temporary:
        directory = Path(temporary)
        (directory / "cache").mkdir()
        (directory / "cache/encoders").symlink_to(get_cache_directory() / "encoders")
        if case.warm_up:
            measure_process(python, case.warm_up, directory)
        return measure_process(python, case.arguments, directory)


def measure_cases(
    cases: Mapping[str, Case], repeat_count: int, extras_python: str
) -> dict[str, list[Measurement]]:
    """Return the runs of each of `cases`: none if it failed.

    The repeats are interleaved, so that a change in the machine's speed affects all cases alike.
    """
    runs: dict[str, list[Measurement]] = {name: [] for name in cases}
    for repeat in range(repeat_count):
        for name, case in cases.items():
            if repeat and (case.needs_extras or not runs[name]):
                continue
            try:
                run = measure_case(case, extras_python if case.needs_extras else sys.executable)
            except CaseError as error:
                runs[name].clear()
                print(f"{name} failed:\n{error}", file=sys.stderr)
            else:
                runs[name].append(run)
                print(f"{name}: {run.seconds:.2f} s", file=sys.stderr)
    return runs


def print_table(cases: Mapping[str, Case], runs: Mapping[str, list[Measurement]]) -> None:
    """Print the medians of the `runs` of each of `cases`, as Markdown."""
    novel_seconds = median(run.seconds for run in runs[NOVEL]) if runs.get(NOVEL) else None
    print(f"| Case | Seconds | Ratio to {NOVEL} | CPU seconds | Peak MB |\n|---|--:|--:|--:|--:|")
    for name, case in cases.items():
        if not runs[name]:
            print(f"| {name} | failed | | | |")
        elif case.reports_own_timing:
            print(f"| {runs[name][0].output.splitlines()[-1]} | | | | |")
        else:
            seconds, cpu, megabytes = (median(run[n] for run in runs[name]) for n in range(3))
            ratio = f"{seconds / novel_seconds:.2f}" if novel_seconds else ""
            print(f"| {name} | {seconds:.2f} | {ratio} | {cpu:.1f} | {megabytes:.0f} |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda text: Path(text).resolve())
    parser.add_argument("--only", nargs="+", help="these cases")
    parser.add_argument("--skip", nargs="+", default=[], help="not the cases that hold these words")
    parser.add_argument("--repeat", type=int, default=1, help="give the median of so many runs")
    parser.add_argument(
        "--extras-python",
        type=os.path.abspath,
        default=sys.executable,
        help="an interpreter with the `dev` extra, for the baseline and the report (this one)",
    )
    args = parser.parse_args()
    # pip compiles an installed package, but not an editable one.
    compileall.compile_dir(Path(novel2graph.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as temporary:
        all_cases = build_cases(args.data, Path(temporary))
        if unknown_names := set(args.only or ()) - all_cases.keys():
            parser.error(f"no such case: {min(unknown_names)}. Use any of {list(all_cases)}")
        cases = {
            name: case
            for name, case in all_cases.items()
            if name in (args.only or [name]) and not any(word in name for word in args.skip)
        }
        runs = measure_cases(cases, args.repeat, args.extras_python)
    print_table(cases, runs)
    return 0 if all(runs.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
