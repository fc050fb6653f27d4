import json

import numpy as np
import pytest
from click.testing import CliRunner

from phrasebox.cli import main
from phrasebox.corpus.audio import wav_bytes
from phrasebox.hardware import load_board


@pytest.fixture
def bench(hotel_book, hotel):
    def run(*options, speech=hotel / "spoken" / "again-good-morning.opus"):
        return CliRunner().invoke(main, ["bench", str(hotel_book), str(speech), *options], catch_exceptions=False)

    return run


@pytest.mark.parametrize(
    ("board", "most_mcycles", "most_latency"), [("pico2", 35, 50), ("pico", 70, 100), ("esp32s3", 120, 100)]
)
def test_each_board_keeps_up_within_its_budget(bench, board, most_mcycles, most_latency):
    """Counted cycles, not time: the figures are the same on any computer."""
    figures = json.loads(bench("--board", board, "--json").stdout)
    stages = figures["stages"]
    assert figures["status"] == "translated"
    assert sum(sum(stage.values()) for stage in stages.values()) == pytest.approx(figures["mcycles_per_s"], abs=0.2)
    assert min(stages["features"]["fft_q15"], stages["decoder"]["advance"], stages["encoder"]["interpreter"]) > 0.1
    assert figures["mcycles_per_s"] <= most_mcycles
    mean_frame_ms = 20 * figures["mcycles_per_s"] * 1e6 / load_board(board).hertz
    assert mean_frame_ms < figures["worst_frame_ms"] < 20
    assert mean_frame_ms / 2 < figures["latency_ms"] <= most_latency
    assert figures["heap_bytes"] > 100_000


def test_the_table_says_that_it_is_an_estimate(bench, tmp_path):
    (tmp_path / "quiet.wav").write_bytes(wav_bytes(np.zeros(1600)))
    report = bench(speech=tmp_path / "quiet.wav").stdout
    assert report.startswith("Estimated for the Raspberry Pi Pico 2: silence")
    assert {"features", "encoder", "decoder", "Latency", "Heap"} <= set(report.split())


def test_bad_input_is_explained(bench, tmp_path):
    (tmp_path / "blip.wav").write_bytes(wav_bytes(np.zeros(100)))
    assert "shorter than one frame" in bench(speech=tmp_path / "blip.wav").stderr
    assert "Choose one of" in bench("--board", "uno").stderr
