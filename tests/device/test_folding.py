from phrasebox.device.folding import folded

SOURCES = {
    "core.sizes": "ROWS = const(4)\nCELLS = const(ROWS * 3)  # ü\nLEAST = const(-2)\nNAME = 'ü'\n",
    "core.user": """from core import sizes
from core.sizes import (
    CELLS,
    NAME,
)
from core.sizes import LEAST as FLOOR
TYPE_CHECKING = False
if TYPE_CHECKING:
    import typing
_OWN = const(1)
def area(): return len('ü') + CELLS - FLOOR**2 + sizes.ROWS + _OWN, NAME, sizes.NAME
""",
}


def test_names_give_way_to_values_and_lines_keep_their_numbers():
    sizes, user = folded(SOURCES).values()
    assert sizes == "\n  # ü\n\nNAME = 'ü'\n"
    assert user.splitlines() == [
        "from core import sizes",
        "from core.sizes import NAME",
        *[""] * 5,
        "if (0):",
        "    import typing",
        "_OWN = const(1)",
        "def area(): return len('ü') + (12) - (-2)**2 + (4) + _OWN, NAME, sizes.NAME",
    ]
