"""Reads the one kind of PNG that Chromium writes in a hurry, three times as fast as a general decoder."""

import struct

import deflate
import numpy as np
from numpy.typing import NDArray

_HEADER = struct.Struct(">16sII5s")
_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_PLAIN_RGB = b"\x08\x02\0\0\0"
_UP = 2  # the filter that stores each row as its difference from the row above
_BLOCK = 36  # rows


def read_capture(data: bytes, most_pixels: int) -> NDArray[np.uint8] | None:
    """None for any other file, including a damaged one."""
    try:
        start, width, height, kind = _HEADER.unpack_from(data)
        if (start, kind) != (_START, _PLAIN_RGB) or not 0 < width * height <= most_pixels:
            return None
        inflated = deflate.zlib_decompress(b"".join(_image_chunks(data)), height * (1 + 3 * width))
        rows = np.frombuffer(inflated, np.uint8).reshape(height, 1 + 3 * width)
    except (struct.error, deflate.DeflateError, ValueError):
        return None
    return _running_sum(rows[:, 1:]).reshape(height, width, 3) if (rows[:, 0] == _UP).all() else None


def _image_chunks(data: bytes) -> list[memoryview]:
    view, at = memoryview(data), 8
    chunks: list[memoryview] = []
    while True:
        length, kind = struct.unpack_from(">I4s", data, at)
        if kind == b"IEND":
            return chunks
        if kind in (b"tRNS", b"eXIf"):
            raise ValueError("it needs more than its pixels")
        if kind == b"IDAT":
            chunks.append(view[at + 8 : at + 8 + length])
        at += length + 12


def _running_sum(rows: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Down the rows: first to the start of each block, then within them all at once. NumPy's own goes byte by byte."""
    total = np.empty(rows.shape, np.uint8)
    starts = total[::_BLOCK]
    blocks = rows[1 : 1 + _BLOCK * (len(starts) - 1)].reshape(-1, _BLOCK, rows.shape[1])
    starts[0] = rows[0]
    for index, block in enumerate(blocks.sum(axis=1, dtype=np.uint8)):
        np.add(starts[index], block, out=starts[index + 1])
    for row in range(1, _BLOCK):
        step = rows[row::_BLOCK]
        np.add(total[row - 1 :: _BLOCK][: len(step)], step, out=total[row::_BLOCK])
    return total
