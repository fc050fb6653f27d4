"""The report in a real browser, and the whole way from a mark on it to a refusal by the device."""

import base64
import shutil

import numpy as np
from click.testing import CliRunner
from playwright.sync_api import expect
from scipy import signal
from voices import speak, words_said

import phrasebox
from phrasebox.cli import main
from phrasebox.corpus.audio import read_audio, wav_bytes
from phrasebox.corrections.files import read_marks
from phrasebox.report import sounds

NEW = {"dawn swallow one", "noon swallow two", "dusk swallow three", "night swallow half"}


def sound_of(button, folder):
    address = button.evaluate("button => data.sounds[button.dataset.sound]")
    (folder / "sound.mp3").write_bytes(base64.b64decode(address.partition(",")[2]))
    return read_audio(folder / "sound.mp3", 15)


def new_sentences(page, clinic, folder):
    """Each row of new sentences, by what the dictionary says on hearing its source."""
    book, rows = phrasebox.Phrasebook(clinic.book), {}
    for row in page.locator("#new-0 .row").all():
        translation = book.translate(np.pad(sound_of(row.locator(".source"), folder), 4000))
        rows[words_said(translation, clinic.targets, clinic.table.parent)] = row, translation
    return rows


def saved(page, path):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save corrections").tap()
    assert download.value.suggested_filename == "corrections.json"
    download.value.save_as(path)


def test_it_has_every_rule_and_fits_a_phone(clinic, opened):
    page, summary = opened(clinic.page), clinic.summary
    counts = [page.locator(each).count() for each in ("#phrases-0 .row", ".pattern", ".pattern details .row", ".pair")]
    assert counts == [summary.phrases, summary.patterns, summary.fillers, summary.pairs] == [3, 1, 8, 15]
    source, target = (each.locator(".slot").all_inner_texts() for each in page.locator(".chips").all())
    assert (source, target) == (["1", "2"], ["2", "1"])
    expect(page.locator("#next-0")).to_contain_text("gone.wav")
    assert page.locator(".notice, button:disabled").count() == 0
    for width in (320, 1280):
        page.set_viewport_size({"width": width, "height": 640})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator(".row button").evaluate_all(
            "all => all.map(it => it.getBoundingClientRect()).every(it => it.width >= 44 && it.right <= innerWidth)"
        )


def test_linked_parts_lie_on_their_words(clinic, opened):
    pair = opened(clinic.page).locator(".pair").first  # "take one tablets noon" and "noon swallow one"
    for side, words in {"source": {"1": 1, "2": 3}, "target": {"2": 0, "1": 2}}.items():
        seconds = len(read_audio(clinic.table.with_name(f"{side}0.wav"), 15)) / 16000 - 0.5
        links = pair.locator(f".wave.{side} .link").all()
        assert len(links) == 2
        for link in links:
            start, end = (float(link.get_attribute(f"data-{each}")) for each in ("start", "end"))
            assert start < 0.25 + seconds * (words[link.text_content()] + 0.5) / (max(words.values()) + 1) < end


def test_new_sentences_sound_as_the_device_says_them(clinic, opened, tmp_path):
    rows = new_sentences(opened(clinic.page), clinic, tmp_path)
    assert set(rows) == NEW
    for row, translation in rows.values():
        played, said = sound_of(row.locator(".target"), tmp_path).astype(float), translation.samples.astype(float)
        assert signal.correlate(played, said).max() > 0.9 * np.linalg.norm(played) * np.linalg.norm(said)


def test_a_part_plays_by_itself(clinic, opened):
    page = opened(clinic.page)
    link = page.locator(".wave.source .link").first
    link.tap()
    expect(page.locator(".playing")).to_have_count(0)
    at, length = page.locator("audio").evaluate("audio => [audio.currentTime, audio.duration]")
    assert float(link.get_attribute("data-end")) <= at < length


def test_labels_stay_text(clinic, opened):
    page = opened(clinic.page)
    expect(page.locator("#phrases-0")).to_contain_text(
        '</script><img src=x onerror="document.title=1">{{ 7*7 }} & שלום'
    )
    assert page.locator("img").count() == 0
    assert str(clinic.table.parent) not in clinic.page.read_text("utf-8")


def test_a_large_report_keeps_its_sounds_beside_it(clinic, opened, tmp_path, monkeypatch):
    monkeypatch.setattr(sounds, "MOST_EMBEDDED_BYTES", 0)
    (tmp_path / "day #1_audio").mkdir()
    stale, own = (tmp_path / "day #1_audio" / name for name in ("0123456789abcdef.mp3", "song.mp3"))
    stale.touch(), own.touch()
    report = phrasebox.write_report(clinic.table, clinic.book, tmp_path / "day #1.html")
    assert own.exists() and not stale.exists() and report.page.stat().st_size < clinic.page.stat().st_size / 4
    page = opened(report.page)
    page.locator(".pattern details .target").first.tap()
    expect(page.locator(".played")).to_have_count(1)
    shutil.rmtree(report.audio)
    page.locator("#new-0 .source").first.tap()
    expect(page.get_by_role("status")).to_contain_text("folder of audio")


def test_unsaved_marks_outlast_the_page(clinic, opened):
    opened(clinic.page).locator(".pattern .wrong").first.tap()
    page = opened(clinic.page)
    expect(page.locator(".pattern .wrong").first).to_have_attribute("aria-pressed", "true")
    expect(page.get_by_role("status")).to_have_text("1 marked, not saved")


def test_marks_are_refused_after_more_recording_and_can_be_taken_off(clinic, copied, opened, tmp_path):
    page, folder, random = opened(clinic.page), copied.parent, np.random.default_rng(7)
    new_sentences(page, clinic, tmp_path)["noon swallow two"][0].locator(".wrong").tap()
    page.locator("#phrases-0 .row", has_text="greetings").locator(".wrong").tap()
    page.locator(".pattern details").first.locator(".row", has_text="swallow half").locator(".wrong").tap()
    saved(page, folder / "corrections.json")
    assert (folder / "corrections.json").stat().st_size < 3000

    # New pairs come first, the old ones are in reverse, and a file has a new name.
    header, *rows = copied.read_text("utf-8").replace("source12.", "renamed.").splitlines()
    (folder / "source12.wav").rename(folder / "renamed.wav")
    targets, added = dict(clinic.targets), []
    for time in ("dawn", "noon", "dusk"):
        targets[f"t{time}.wav"] = f"{time} swallow five"
        (folder / f"s{time}.wav").write_bytes(wav_bytes(speak(f"take five tablets {time}", "source", random)))
        (folder / f"t{time}.wav").write_bytes(wav_bytes(speak(targets[f"t{time}.wav"], "target", random)))
        added.append(f"s{time}.wav,t{time}.wav,")
    copied.write_text("\n".join([header, *added, *reversed(rows)]), "utf-8")
    done = CliRunner().invoke(main, ["learn", str(copied), "-o", str(folder / "book.pbd")], catch_exceptions=False)
    assert "corrections.json: 3 marks, 6 sentences refused." in done.stdout

    for engine in ("host", "firmware"):
        with phrasebox.Phrasebook(folder / "book.pbd", engine=engine) as book:
            for wrong in ("take two tablets noon", "good day", "take half tablets night", "take half tablets dawn"):
                assert book.translate(speak(wrong, "source", random)).status == "unknown"
            for dose, time in (("two", "dusk"), ("one", "noon"), ("five", "night")):
                translation = book.translate(speak(f"take {dose} tablets {time}", "source", random))
                assert words_said(translation, targets, folder) == f"{time} swallow {dose}"

    assert phrasebox.write_report(copied, folder / "book.pbd", folder / "report.html").warnings == []
    page = opened(folder / "report.html")
    expect(page.locator("#phrases-0 .row", has_text="greetings")).to_contain_text("because of a correction")
    expect(page.locator('#earlier [aria-pressed="true"]')).to_have_count(3)
    assert page.locator("#earlier button:disabled").count() == 0
    page.locator("#earlier .row", has_text="greetings").locator(".wrong").tap()
    saved(page, folder / "corrections.json")
    kinds = [mark.kind for mark in read_marks(folder / "corrections.json")]
    assert sorted(kinds) == ["combination", "filler"]


def test_both_directions_are_shown(two_way_book, hotel_table, opened, tmp_path):
    report = phrasebox.write_report(hotel_table("where is", "how much", "good"), two_way_book, tmp_path / "both.html")
    page, contents = opened(report.page), phrasebox.inspect(two_way_book)
    for way, rules in enumerate([contents.rules, contents.reverse_rules]):
        assert page.locator(f"#patterns-{way} .pattern").count() == rules["patterns"]
        assert page.locator(f"#phrases-{way} .row").count() == rules["phrases"]
    assert page.locator(".notice, button:disabled").count() == 0
