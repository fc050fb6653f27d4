import pytest

from phrasebox.emulation.cores import CORES
from phrasebox.emulation.replay import EmulatedKernels

BUILDS = {
    "m33 as installed": ("armv7emsp", "thumb2", True),
    "m0 as installed": ("armv6m", "thumb1", True),
    "m33 viper": ("armv7emsp", None, False),
    "m0 viper": ("armv6m", None, False),
    "s3 as installed": ("xtensawin", "unrolled", True),
}


@pytest.fixture(scope="session", params=BUILDS)
def emulated(request):
    """Each build of the kernels that Unicorn can run. Its `replay` raises unless it matches the host."""
    architecture, twins, tuned = BUILDS[request.param]
    return EmulatedKernels(CORES[architecture], twins, tuned=tuned)
