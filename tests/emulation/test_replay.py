"""The emulator must notice what it is there to notice."""

import numpy as np
import pytest

from phrasebox.emulation.calls import Buffer, Call, record
from phrasebox.emulation.cores import CORES
from phrasebox.emulation.processor import Fault
from phrasebox.emulation.replay import EmulatedKernels
from phrasecore.kernels import layers

SOURCE = """
import micropython

@micropython.viper
def overrun(bytes: ptr8):
    bytes[4] = 0

@micropython.viper
def wild(bytes: ptr8):
    bytes[-0x8000000] = 0

@micropython.viper
def answer(bytes: ptr8) -> int:
    return 41

@micropython.asm_thumb
def clobber(r0):
    mov(r8, r0)

@micropython.asm_thumb
def spin(r0, r1):
    label(AGAIN)
    ldr(r2, [r0, 0])
    sub(r1, 1)
    bne(AGAIN)
"""
UNCHANGED = Buffer(bytes(4), bytes(4), 0)


@pytest.fixture(scope="module")
def emulated(tmp_path_factory):
    path = tmp_path_factory.mktemp("replay") / "faulty.py"
    path.write_text(SOURCE)
    emulated = EmulatedKernels(CORES["armv6m"], tuned=False)
    emulated.kernels |= vars(emulated.load(path))
    return emulated


@pytest.mark.parametrize(
    ("kernel", "complaint"),
    [("overrun", "argument 1 differs"), ("wild", "UNMAPPED"), ("answer", "returned 41"), ("clobber", "register")],
)
def test_faults_are_caught(emulated, kernel, complaint):
    with pytest.raises(Fault, match=f"{kernel} on armv6m: .*{complaint}"):
        emulated.replay(Call(kernel, (UNCHANGED,), 42))


def test_an_overflow_that_the_host_hides_is_caught(emulated):
    plan = np.array([0, 0, 0, 0, 0, 1, 0], np.uint32)
    too_large = np.array([3 << 24], np.uint32)
    call = record("rescale", layers.rescale, too_large, np.array([127, 0], np.uint16), np.zeros(1, np.int16), plan)
    with pytest.raises(Fault, match="argument 3 differs"):
        emulated.replay(call)


def test_a_loop_costs_what_the_manual_says(emulated):
    """On a Cortex-M0+, a load and a taken branch take two cycles each, and a subtraction one."""
    short, long = (emulated.replay(Call("spin", (UNCHANGED, turns), None)) for turns in (10, 1010))
    assert long - short == 5 * 1000


def test_overlapping_buffers_are_refused():
    buffer = memoryview(bytearray(64))
    with pytest.raises(ValueError, match="overlap"):
        record("matmul", layers.matmul, buffer[:16], buffer[8:16], buffer[32:], 4 << 16 | 4)
