"""A small clinic phrasebook in made-up languages, its report, and a browser to open it in."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from voices import record

import phrasebox

DOSES, TIMES = ["one", "two", "three", "half"], ["dawn", "noon", "dusk", "night"]
HOSTILE = '</script><img src=x onerror="document.title=1">{{ 7*7 }} & שלום ' + "w" * 80


@dataclass
class Clinic:
    table: Path
    targets: dict  # the sentence in each target file
    book: Path
    summary: object
    page: Path


@pytest.fixture(scope="session")
def clinic(tmp_path_factory):
    """Each dose is recorded with all times but one. The last pair has a hostile label, and the last row is bad."""
    folder = tmp_path_factory.mktemp("clinic")
    doses = [(dose, time) for d, dose in enumerate(DOSES) for t, time in enumerate(TIMES) if d != t]
    pairs = [(f"take {dose} tablets {time}", f"{time} swallow {dose}") for dose, time in doses]
    table, targets = record(
        folder, [*pairs, ("good day", "greetings"), ("sit down", "be seated"), ("thanks", "obliged")]
    )
    label = HOSTILE.replace('"', '""')
    table.write_text(table.read_text().replace("obliged", f'"{label}"') + "gone.wav,target0.wav,\n", "utf-8")
    summary = phrasebox.learn(table, folder / "book.pbd")
    phrasebox.write_report(table, folder / "book.pbd", folder / "report.html")
    return Clinic(table, targets, folder / "book.pbd", summary, folder / "report.html")


@pytest.fixture
def copied(clinic, tmp_path):
    """The clinic's table, in a folder that a test may change."""
    return shutil.copytree(clinic.table.parent, tmp_path / "visit") / "pairs.csv"


@pytest.fixture(scope="module")
def browser():
    names = filter(None, [os.environ.get("PHRASEBOX_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"])
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        pytest.skip("Install Chromium, or name it in PHRASEBOX_CHROMIUM, to test the report's page.")
    with sync_playwright() as playwright, pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "process_cpu_count", lambda: 1)  # a fork beside Playwright's thread could deadlock
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def opened(browser):
    """Opens a file on a small phone with no network. The test fails if the page logs an error."""
    context = browser.new_context(viewport={"width": 320, "height": 640}, offline=True, has_touch=True)
    errors = []
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("console", lambda message: message.type == "error" and errors.append(message.text))

    def open_page(path):
        page = context.new_page()
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert [error for error in errors if "ERR_FILE_NOT_FOUND" not in str(error)] == []
