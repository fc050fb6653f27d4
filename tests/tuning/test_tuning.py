"""Viper through LLVM, against the same source run by Python."""

import ast
import itertools
import runpy

import pytest

from phrasebox.device.tools import board_source
from phrasebox.emulation.cores import CORES
from phrasebox.emulation.replay import KERNELS_FOLDER, EmulatedKernels
from phrasebox.tuning import ARCHITECTURES
from phrasebox.tuning.machine_code import machine_code
from phrasebox.tuning.rewriting import tuned_source
from phrasebox.viper_source import constants_of, is_viper

SOURCE = """
import micropython
from micropython import const

_THREE = const(3)
_MASK = const((1 << _THREE) - 1)

@micropython.viper
def arithmetic(a: int, b: int) -> int:
    return ((a * b - a) ^ (b << (a & _MASK))) + (a >> (b & _MASK) | ~b) + -a

@micropython.viper
def division(a: int, b: int) -> int:
    return 1000 * (a // b) + a % b + a // _THREE if b else -1

@micropython.viper
def logic(a: int, b: int) -> int:
    return (a or b or 5) + 2 * (a and b) + 4 * (not a) + 8 * (-5 < a <= b) + 16 * (a != b) + 32 * (a >= b)

@micropython.viper
def loops(a: int, b: int) -> int:
    total = count = 0
    for i in range(a):
        if i == 2:
            continue
        elif i > 9:
            break
        else:
            total += i
    for i in range(a, b, -2):
        total ^= i
        i = 0
    for i in range(b, a):
        pass
        count += 1
    while True:
        count += 7
        if count > b:
            return total * 100 + count

@micropython.viper
def eight(a: int, b: int, c: int, d: int, e: int, f: int, g: int, h: int) -> int:
    return a + 10 * (b + 10 * (c + 10 * (d + 10 * (e + 10 * (f + 10 * (g + 10 * h))))))
"""


@pytest.fixture(scope="module", params=ARCHITECTURES)
def modules(request, tmp_path_factory):
    """As tuned machine code, and as the host runs it, which wraps the plain Python."""
    path = tmp_path_factory.mktemp("tuning") / "phrasecore" / "kernels" / "sample.py"
    path.parent.mkdir(parents=True)
    path.write_text(SOURCE)
    assert "viper" not in board_source(path, request.param)
    return EmulatedKernels(CORES[request.param]).load(path), runpy.run_path(str(path))


@pytest.mark.parametrize("name", ["arithmetic", "division", "logic", "loops"])
def test_tuned_code_means_what_python_does(modules, name):
    tuned, plain = modules
    for a, b in itertools.product((-1000, -7, -1, 0, 1, 3, 12, 999), repeat=2):
        assert getattr(tuned, name)(a, b) == plain[name](a, b) == plain[name].__wrapped__(a, b), (a, b)


def test_arguments_past_the_fourth_arrive_in_order(modules):
    assert modules[0].eight(1, 2, 3, 4, 5, 6, 7, 8) == 87654321


@pytest.mark.parametrize("body", ["return len(a)", "return UNKNOWN", "a, b = 1, 2"])
def test_what_is_not_understood_stays_viper(body):
    source = f"@micropython.viper\ndef kernel(a: int):\n    {body}\n"
    assert ast.dump(ast.parse(tuned_source(source, "armv6m"))) == ast.dump(ast.parse(source))


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("name", ["layers", "search", "spectrum", "speech"])
def test_no_portable_kernel_is_left_slow(name, architecture):
    module = ast.parse((KERNELS_FOLDER / f"{name}.py").read_text())
    sizes = [len(machine_code(kernel, constants_of(module), architecture)) for kernel in filter(is_viper, module.body)]
    assert min(sizes) > 0
