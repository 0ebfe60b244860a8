"""The page: what it says, that hostile text stays text, and how a real browser lays it out."""

import base64
import html
import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import msgspec
import numpy as np
import pytest

from pca_conformance import Report, check, compare
from pca_conformance.cli import main
from pca_conformance.core.report import UNBOUNDED, KnownResult, Point
from pca_conformance.render import phrases
from pca_conformance.render.html import render, render_comparison
from zoo import FAULTY
from zoo.base import PCA
from zoo.witnesses import gaussian

HOSTILE = "</title><script>alert(1)</script><img src=x>$\\frac{$ {{7*7}} \"'&" + "w" * 80
SVG = "{http://www.w3.org/2000/svg}"


class Page(HTMLParser):
    def __init__(self, result):
        super().__init__()
        is_report = isinstance(result, Report)
        self.source = render([result], {}) if is_report else render_comparison(result)
        self.tags, self.text = [], ""
        self.feed(self.source)
        self.links = [at[key] for _, at in self.tags for key in ("src", "href") if key in at]
        self.plots = {
            at["alt"]: ElementTree.fromstring(base64.b64decode(at["src"].partition(",")[2]))
            for tag, at in self.tags
            if tag == "img"
        }

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def marks(self, plot, colour):
        uses = self.plots[plot].iter(f"{SVG}use")
        return [
            (float(u.get("x")), float(u.get("y"))) for u in uses if colour in u.get("style", "")
        ]


class Hostile(FAULTY["CovarianceBeforeCentring"]):
    def fit(self, X, y=None):
        if np.shape(X) == (6, 3) or np.shape(X)[1:] == (1,):
            raise ValueError(HOSTILE)
        return super().fit(X)


Hostile.__qualname__ = HOSTILE


@pytest.fixture(scope="module")
def report():
    found = check(Hostile, profile="quick", counterexamples=False, shrink=False)
    known = [
        KnownResult("mean.values", "whiten", HOSTILE, "", 1, 0, 99.0, s) for s in ("seen", "stale")
    ]
    return msgspec.structs.replace(found, known=known, notes=[HOSTILE])


@pytest.fixture(scope="module")
def pages(report):
    return {"check": Page(report), "compare": Page(compare(PCA, FAULTY["DivisorN"], Hostile))}


@pytest.mark.parametrize("name", ["check", "compare"])
def test_the_page_is_self_contained_and_text_stays_text(pages, name):
    page = pages[name]
    assert all(link.startswith("data:") for link in page.links)
    assert "script" not in dict(page.tags)
    assert len(page.plots) == 3
    assert f"ValueError: {HOSTILE}" in page.text


def test_findings_then_known_then_verdict_then_headroom(report, pages):
    text = pages["check"].text
    parts = [
        report.findings[0].advice,
        "Known deviations",
        phrases.conclusion(report),
        "Headroom is",
    ]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)
    for row in phrases.check_rows(report):
        assert re.search(rf"{row['check']}.*\s+{row['status']}[\s\S]*?{row['headroom']}", text)


def test_failures_are_drawn_above_the_passes_and_further_out(report, pages):
    passed, failed = (pages["check"].marks("Error against offset", c) for c in ("0072b2", "d55e00"))
    assert len(failed) == sum(point.ratio > report.threshold for point in report.points) > 0
    assert len(passed) + len(failed) == len(report.points)
    assert max(y for _, y in failed) < min(y for _, y in passed)
    assert np.median(failed, axis=0)[0] > np.median(passed, axis=0)[0]


def test_conventions_are_undone_before_plotting(pages):
    for plot, count in (("Scree", 3), ("Cumulative variance", 3), ("Scores", 6)):
        first, second = (pages["compare"].marks(plot, colour) for colour in ("0072b2", "d55e00"))
        assert len(first) == count
        np.testing.assert_allclose(first, second, atol=1e-3)


@pytest.mark.filterwarnings("error")
def test_extreme_and_absent_values(report):
    points = [Point("variance.values", *[value] * 4) for value in (0.0, UNBOUNDED)]
    assert len(Page(msgspec.structs.replace(report, points=points)).plots) == 3
    assert not Page(msgspec.structs.replace(report, points=[])).plots

    def only_nan(X):
        return {"variances": np.full(X.shape[1], np.nan), "scores": X * np.inf}

    assert "FAULT" in Page(compare(PCA, only_nan, data=gaussian(9, 1))).text


def test_the_command_writes_the_page(tmp_path):
    path = tmp_path / "page.html"
    assert main(["compare", "reference", "reference-eig", "--html", str(path)]) == 0
    assert "NO FAULT" in path.read_text(encoding="utf-8")


@pytest.mark.library(name="browser")
def test_in_a_browser(pages, tmp_path):
    """Each page stands in frames of a phone's and a desktop's width, which a script measures."""
    frames = "".join(
        f'<iframe width="{width}" srcdoc="{html.escape(page.source)}"></iframe>'
        for page in pages.values()
        for width in (360, 1100)
    )
    script = """onload = () => document.body.textContent = JSON.stringify(
        [...document.querySelectorAll("iframe")].map(({contentDocument: page}) => ({
            overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
            drawn: [...page.images].filter(image => image.naturalWidth && image.width > 250).length,
            scripts: page.scripts.length,
            heading: page.querySelector("h1").innerText,
        })))"""
    harness = tmp_path / "frames.html"
    harness.write_text(f'<meta charset="utf-8"><script>{script}</script>{frames}', encoding="utf-8")
    browser = shutil.which("chromium")
    assert browser, "Install Chromium: apt-get install chromium"
    flags = [
        *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
        *("--disable-background-networking", "--disable-component-update", "--dump-dom"),
        f"--user-data-dir={tmp_path / 'profile'}",
        *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
    ]
    dom = subprocess.check_output([browser, *flags, harness.as_uri()], text=True)
    measured = json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.S)[1]))
    assert len(measured) == 4
    for each in measured:
        assert HOSTILE in each.pop("heading")
        assert each == {"overflow": 0, "drawn": 3, "scripts": 0}
