"""LLVM's intermediate form to an object file that needs no library."""

import llvmlite.binding as llvm
from llvmlite import ir


def optimised_object(module: ir.Module, machine: llvm.TargetMachine, *, compact: bool) -> bytes:
    """`compact` leaves loops rolled, since on a board code takes heap too."""
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    for function in module.functions:
        function.attributes.add("nounwind")
    # There is no memcpy or table to link with. llvmlite's builder lacks these attributes.
    parsed = llvm.parse_assembly(str(module).replace(" nounwind", ' nounwind "no-builtins" "no-jump-tables"="true"'))
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    options.loop_unrolling = options.loop_vectorization = not compact
    options.loop_interleaving = options.slp_vectorization = False
    passes = llvm.create_pass_builder(machine, options)
    passes.getModulePassManager().run(parsed, passes)
    return machine.emit_object(parsed)
