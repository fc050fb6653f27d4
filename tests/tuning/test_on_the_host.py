"""Calling compiled viper from CPython, and keeping it between runs."""

import runpy

import numpy as np
import pytest

import phrasebox.tuning.extension

SOURCE = """
import micropython

@micropython.viper
def share(values: ptr16, count: int, by: int):
    for i in range(count):
        values[i] = (values[i] << %d) // by
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setenv("PHRASEBOX_CACHE", str(tmp_path / "cache"))

    def load(shift=20):
        (tmp_path / "kernel.py").write_text(SOURCE % shift)
        return runpy.run_path(str(tmp_path / "kernel.py"))["share"]

    return load


def result(share):
    values = np.array([-1, 3], np.int16)
    assert share(values, 2, 1 << 21) is None
    return values.tolist()


def test_loads_have_no_sign_and_integers_have_64_bits(load):
    assert result(load()) == [32767, 1]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ((bytearray(2), 1), TypeError),
        ((7, 1, 1), TypeError),
        ((bytearray(2), 1.5, 1), TypeError),
        ((np.zeros(4, np.int16)[::2], 2, 1), ValueError),
        ((bytearray(2), 1, 0), ZeroDivisionError),
    ],
)
def test_a_wrong_call_raises_and_does_not_crash(load, arguments, error):
    with pytest.raises(error):
        load()(*arguments)


def test_it_is_compiled_again_only_if_the_source_changed_or_the_copy_is_damaged(load, tmp_path, monkeypatch):
    compiled, compile_it = [], phrasebox.tuning.extension.object_code
    monkeypatch.setattr(
        phrasebox.tuning.extension, "object_code", lambda *given, **how: compiled.append(1) or compile_it(*given, **how)
    )
    assert result(load()) == result(load())
    assert len(compiled) == 1
    [kept] = (tmp_path / "cache/kernels").iterdir()
    kept.write_bytes(kept.read_bytes()[:-9])
    assert (result(load()), len(compiled)) == ([32767, 1], 2)
    assert result(load(21)) == [-1, 3]


def test_it_runs_with_nowhere_to_keep_the_code(load, tmp_path):
    (tmp_path / "cache").write_text("a file")
    assert result(load()) == [32767, 1]
