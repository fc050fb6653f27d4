"""Sections to the bytes of a dictionary file."""

import struct
import zlib
from collections.abc import Iterable

import numpy as np

from phrasecore import dictionary

Sections = dict[bytes, bytes]


def words(values: Iterable) -> bytes:
    return np.array(list(values), "<u4").tobytes()


def assemble(*directions: Sections) -> bytes:
    count = sum(map(len, directions))
    first = dictionary.HEADER_BYTES + count * dictionary.SECTION_BYTES
    table, body = bytearray(), bytearray()
    for direction, sections in enumerate(directions):
        for name, section in sections.items():
            body += bytes(-len(body) % 4)
            table += struct.pack(dictionary.SECTION, name, direction, first + len(body), len(section))
            body += section

    def with_checksum(checksum: int) -> bytes:
        header = struct.pack(
            dictionary.HEADER, dictionary.MAGIC, checksum, first + len(body), dictionary.VERSION, count
        )
        return header + table + body

    return with_checksum(zlib.crc32(with_checksum(0)[dictionary.CHECKED_FROM :]))
