"""Runs viper source as plain bytecode, in a MicroPython that has no native compiler."""

import uctypes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_KINDS = {8: uctypes.UINT8, 16: uctypes.UINT16, 32: uctypes.UINT32}
_MOST_ITEMS = 1 << 22  # like viper's, these pointers do not know where their buffer ends
_LAYOUTS = {bits: {"items": (uctypes.ARRAY, kind | _MOST_ITEMS)} for bits, kind in _KINDS.items()}


def pointers(*widths: int) -> "Callable[..., Any]":
    """Replaces `@micropython.viper`. Takes each argument's pointer width in bits, or 0 for an integer."""

    def decorate(function: "Callable[..., Any]") -> "Callable[..., Any]":
        def kernel(*arguments: "Any") -> "Any":
            return function(*[_view(argument, widths[place]) for place, argument in enumerate(arguments)])

        return kernel

    return decorate


def _view(argument: "Any", bits: int) -> "Any":
    return uctypes.struct(uctypes.addressof(argument), _LAYOUTS[bits]).items if bits else argument
