"""Each test runs in two engines at two widths, and fails on a console message or a request."""

from dataclasses import replace
from functools import cache

import pytest
from output.browser.driver import VIEWPORTS, Page
from output.samples import (
    build_annotated_summary,
    build_character,
    build_family_summary,
    build_random_summary,
    build_summary,
)

from novel2graph.model import Cutoff, Evidence
from novel2graph.output.options import PictureOptions
from novel2graph.output.report import render_report, render_series_report
from novel2graph.series.overview import combine_volumes


def build_doubtful_summary():
    """Return the annotated sample with a doubtful merge, relation and colour, in that order."""
    summary = build_annotated_summary()
    ivy, silas, owen, zoe = summary.characters
    hostility, kinship = summary.relations
    return replace(
        summary,
        characters=(
            ivy,
            replace(
                silas,
                doubtful_merges={"Owen": 0.49},
                evidence={**silas.evidence, "sentiment": Evidence(0.6)},
            ),
            owen,
            zoe,
        ),
        relations=(
            hostility,
            replace(
                kinship, evidence={"sibling": replace(kinship.evidence["sibling"], confidence=0.76)}
            ),
        ),
    )


def build_courtship_summary():
    """Return the annotated sample, in which Ivy marries Silas in the last chapter."""
    summary = build_annotated_summary()
    hostility, kinship = summary.relations
    evidence = {**hostility.evidence, "spouse": hostility.evidence["sentiment"]}
    marriage = replace(hostility, kinds=("spouse",), evidence=evidence)
    return replace(summary, relations=(marriage, kinship))


def build_volumes():
    first = build_annotated_summary()
    newcomers = [
        build_character(name, 5, "male", presence=(5, 0, 0))
        for name in ("Mr. Collins", "Tom Collins")
    ]
    second = replace(
        first,
        title="The Dry Road",
        characters=(*first.characters[:2], *newcomers),
        relations=first.relations[:1],
        up_to=Cutoff(percent=40),
    )
    return [first, second]


REPORT_BUILDERS = {
    "sample": lambda: render_report(build_annotated_summary()),
    "trimmed": lambda: render_report(build_annotated_summary(), PictureOptions(top=2)),
    "doubtful": lambda: render_report(build_doubtful_summary()),
    "courtship": lambda: render_report(build_courtship_summary()),
    "retitled": lambda: render_report(replace(build_annotated_summary(), title="The Dry Road")),
    "family": lambda: render_report(build_family_summary()),
    "crowded": lambda: render_report(build_random_summary(30), PictureOptions(min_weight=1)),
    "empty": lambda: render_report(build_summary([])),
    "chinese": lambda: render_report(build_summary([build_character("贾宝玉")], language="zh")),
    "series": lambda: render_series_report(build_volumes(), combine_volumes(build_volumes())),
    "sequel": lambda: render_report(build_volumes()[1], earlier=build_volumes()[:1]),
}


@pytest.fixture(scope="session", name="get_report")
def create_report_getter(tmp_path_factory):
    """A function that returns the path of a report in REPORT_BUILDERS, which it builds once."""
    directory = tmp_path_factory.mktemp("reports")

    @cache
    def get_report(name):
        (path := directory / f"{name}.html").write_bytes(REPORT_BUILDERS[name]())
        return path

    return get_report


@pytest.fixture(scope="session", name="browser", params=["chromium", "firefox"])
def start_browser(request, tmp_path_factory):
    page = Page(request.param, tmp_path_factory.mktemp("downloads"))
    yield page
    page.driver.quit()


@pytest.fixture(name="page", params=VIEWPORTS)
def prepare_page(request, browser):
    browser.set_viewport(request.param)
    browser.problems.clear()
    yield browser
    browser.evaluate_script("localStorage.clear()")
    assert browser.problems == []
