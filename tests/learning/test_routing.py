"""Which orders of its columns a large pattern will listen for."""

from phrasebox.learning.free import FreeFamily, Said, Word
from phrasebox.learning.routing import routes


def allowed(orders, twins=()):
    rows = [[Said(Word(column, 0), slice(at, at + 1)) for at, column in enumerate(order)] for order in orders]
    ways = routes(FreeFamily({}, set(), set(twins), dict(enumerate(rows))))

    def onward(node):
        return {()} if node is None else {(x.says, *rest) for x in ways if x.start == node for rest in onward(x.end)}

    return onward(())


def test_orders_combine_but_a_slip_is_no_order():
    assert allowed([(0, 1, 2, 3), (1, 0, 2, 3), (0, 1, 2)] * 20 + [(2, 0, 1)]) == {
        (0, 1, 2, 3),
        (1, 0, 2, 3),
        (0, 1, 2),
        (1, 0, 2),
    }


def test_an_amount_stays_with_the_thing_that_it_measures():
    """The target says amount, milk, amount, sugar. Without milk, the sugar's amount lands in the first column."""
    heard = {(0, 3), (3,), (1,), (0, 1), (3, 1), (3, 0, 1), (1, 2, 3), (2, 3, 0, 1), (0, 1, 3), (2, 3, 1)}
    found = allowed(list(heard) * 10, twins=(0, 2))
    assert heard <= found
    assert (0, 3, 1) not in found
