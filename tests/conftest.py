"""The embedded hotel phrasebook, and dictionaries learnt from it once for all tests."""

import csv
from pathlib import Path

import pytest

import phrasebox

HOTEL = Path(phrasebox.__file__).with_name("hotel")


@pytest.fixture(scope="session")
def hotel():
    """Holds pairs.csv, and spoken/ with files named new-*, again-* and unknown-*."""
    return HOTEL


@pytest.fixture(scope="session")
def hotel_table(tmp_path_factory):
    """Writes a table of the hotel pairs whose labels start with any of the given words."""

    def write(*starts):
        folder = tmp_path_factory.mktemp("pairs")
        for language in ("ja", "en"):
            (folder / language).symlink_to(HOTEL / language)
        with open(HOTEL / "pairs.csv", newline="") as whole, open(folder / "pairs.csv", "w", newline="") as some:
            header, *rows = csv.reader(whole)
            csv.writer(some).writerows([header, *(row for row in rows if row[2].startswith(starts))])
        return folder / "pairs.csv"

    return write


@pytest.fixture(scope="session")
def hotel_book(tmp_path_factory):
    path = tmp_path_factory.mktemp("hotel") / "hotel.pbd"
    phrasebox.learn(HOTEL / "pairs.csv", path)
    return path


@pytest.fixture(scope="session")
def two_way_book(tmp_path_factory, hotel_table):
    """It confirms too. It has two patterns, and knows spoken/new-where-is-the-museum."""
    path = tmp_path_factory.mktemp("two-way") / "both.pbd"
    phrasebox.learn(hotel_table("where is", "how much", "good"), path, two_way=True, confirm=True)
    return path


@pytest.fixture(scope="session")
def small_book(tmp_path_factory, hotel_table):
    """Whole phrases only. It knows spoken/again-*."""
    path = tmp_path_factory.mktemp("small") / "small.pbd"
    phrasebox.learn(hotel_table("good", "thank", "excuse", "no thank"), path)
    return path
