"""A set of kernels may keep its weights in another layout, as the ESP32-S3's does."""

import numpy as np

from phrasebox.contents import DictionaryFile
from phrasebox.corpus.audio import read_audio
from phrasebox.pressing import press
from phrasecore.kernels import Kernels
from phrasecore.kernels.layers import SUM_ZERO
from phrasecore.translator import translators


def transpose(rows, columns, shape):
    columns[:] = (np.frombuffer(rows, np.uint8).reshape(shape >> 16, -1).T ^ 128).tobytes()


def by_columns(weights, vector, sums, shape):
    rows, columns = shape >> 16, shape & 0xFFFF
    matrix = np.frombuffer(weights, np.uint8).reshape(columns, rows).astype(int) - 128
    np.frombuffer(sums, np.uint32)[:rows] = SUM_ZERO + np.frombuffer(vector, np.int16)[:columns] @ matrix


def test_each_direction_is_tuned_in_that_layout(two_way_book, hotel):
    samples = read_audio(hotel / "spoken/new-where-is-the-museum.opus", 15)
    arranging = Kernels()
    vars(arranging).update(transpose=transpose, matmul=by_columns, match=by_columns)

    def heard(kernels):
        both = translators(DictionaryFile(two_way_book).open(), kernels)
        return [(press(each, samples), each.decoder.doubt, bytes(each.encoder.vector)) for each in both * 2]

    expected = heard(Kernels())
    assert expected[0][0] == "translated"
    assert heard(arranging) == expected
