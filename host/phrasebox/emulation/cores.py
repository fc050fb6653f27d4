"""Each core's cost in cycles for an instruction, with no waits for memory, and for MicroPython's I2S driver."""

from dataclasses import dataclass

from unicorn import arm_const


@dataclass(frozen=True)
class Core:
    architecture: str  # as mpy-cross names it
    emulated_as: str  # the architecture whose code is run and counted
    model: int  # Unicorn's
    instruction: float
    load: float = 0  # this and the rest are on top of `instruction`
    store: float = 0
    each_register: float = 0  # of an instruction that moves several
    division: float = 0
    taken_branch: float = 0
    interrupt: int = 10_000  # in a frame's time. On rp2 only the silent speaker has one, since DMA reads the microphone

    def cycles(self, mnemonic: str, operands: str) -> float:
        extra = 0.0
        if mnemonic.startswith(("ldm", "stm", "push", "pop")):
            extra = self.each_register * len(operands.partition("{")[2].split(","))
        elif mnemonic.startswith(("ldrd", "strd")):
            extra = self.each_register * 2
        elif mnemonic.startswith("ldr"):
            extra = self.load
        elif mnemonic.startswith("str"):
            extra = self.store
        elif mnemonic.startswith(("sdiv", "udiv")):
            extra = self.division
        return self.instruction + extra


_M0, _M33 = arm_const.UC_CPU_ARM_CORTEX_M0, arm_const.UC_CPU_ARM_CORTEX_M33
CORES = {
    core.architecture: core
    for core in (
        Core("armv6m", "armv6m", _M0, 1, load=1, store=1, each_register=1, taken_branch=1),
        Core("armv7emsp", "armv7emsp", _M33, instruction=1, load=1, each_register=1, division=10, taken_branch=1),
        # Unicorn has no Xtensa. Viper emits about as many instructions for it as for Thumb-2, so those are counted.
        # Its I2S driver copies in blocks, so what rp2's interrupt takes to copy bytes is allowance enough.
        Core("xtensawin", "armv7emsp", _M33, instruction=1.3, interrupt=150_000),
    )
}
