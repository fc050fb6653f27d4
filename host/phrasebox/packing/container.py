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
    """A section that two directions have alike is stored once."""
    count = sum(map(len, directions))
    first = dictionary.HEADER_BYTES + count * dictionary.SECTION_BYTES
    table, body = bytearray(), bytearray()
    offsets: dict[tuple[bytes, bytes], int] = {}
    for direction, sections in enumerate(directions):
        for name, section in sections.items():
            if (name, section) not in offsets:
                body += bytes(-len(body) % 4)
                offsets[name, section] = first + len(body)
                body += section
            table += struct.pack(dictionary.SECTION, name, direction, offsets[name, section], len(section))

    def with_checksum(checksum: int) -> bytes:
        header = struct.pack(
            dictionary.HEADER, dictionary.MAGIC, checksum, first + len(body), dictionary.VERSION, count
        )
        return header + table + body

    return with_checksum(zlib.crc32(with_checksum(0)[dictionary.CHECKED_FROM :]))
