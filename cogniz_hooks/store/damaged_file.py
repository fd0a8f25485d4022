"""Read the rows of a damaged SQLite file page by page, by its documented format.

SQLite gives up at the first bad page of a table, and Python's build lacks its recovery extension.
"""

import struct
from collections.abc import Iterator
from pathlib import Path

Value = int | float | str | bytes | None

_TABLE_LEAF, _INDEX_LEAF, _INDEX_BRANCH = 13, 10, 2
_USUAL_PAGE_SIZE = 4096
# A column's serial type gives its kind and its length in bytes. From 12 on, the even ones are blobs and the
# odd ones texts.
_LENGTHS = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0)
_FLOAT, _FIRST_BLOB = 7, 12
_CONSTANTS = {0: None, 8: 0, 9: 1}
_LOG_HEADER, _FRAME_HEADER = 32, 24


def rows_in(path: Path) -> Iterator[tuple[int | None, list[Value]]]:
    """Each with its rowid, which is None in an index or a table without one. Skips what is unreadable."""
    pages = _pages(path)
    for page in pages.values():
        if page[0] not in (_TABLE_LEAF, _INDEX_LEAF, _INDEX_BRANCH):
            continue
        pointers = 12 if page[0] == _INDEX_BRANCH else 8
        for at in range(pointers, min(pointers + 2 * _number(page[3:5]), len(page)), 2):
            try:
                yield _cell(pages, page, _number(page[at : at + 2]))
            except (ValueError, LookupError, struct.error):
                continue


def _pages(path: Path) -> dict[int, memoryview]:
    """By number, with the committed part of the write-ahead log laid over them."""
    data, log_path = memoryview(path.read_bytes()), Path(f"{path}-wal")
    log = memoryview(log_path.read_bytes() if log_path.exists() else b"")
    size = _number(data[16:18])
    if bytes(data[:6]) != b"SQLite" or size < 512 or size.bit_count() != 1:
        size = _USUAL_PAGE_SIZE
    pages = {start // size + 1: data[start : start + size] for start in range(0, len(data) - size + 1, size)}
    pending = {}
    for start in range(_LOG_HEADER, len(log) - size - _FRAME_HEADER + 1, size + _FRAME_HEADER):
        if log[start + 8 : start + 16] != log[16:24]:  # Left from before the log was last reset.
            break
        pending[_number(log[start : start + 4])] = log[start + _FRAME_HEADER : start + _FRAME_HEADER + size]
        if page_count := _number(log[start + 4 : start + 8]):
            pages.update(pending)
            pending = {}
            if len(pages) > page_count:
                pages = {number: page for number, page in pages.items() if number <= page_count}
    return pages


def _cell(pages: dict[int, memoryview], page: memoryview, at: int) -> tuple[int | None, list[Value]]:
    size, rowid = len(page), None
    if page[0] == _INDEX_BRANCH:
        at += 4  # The number of its left child's page.
    length, at = _varint(page, at)
    if page[0] == _TABLE_LEAF:
        rowid, at = _varint(page, at)
    local = _bytes_on_the_page(page, length)
    if length > size * len(pages):
        raise ValueError("longer than the file")
    payload, following = bytearray(page[at : at + local]), page[at + local : at + local + 4]
    while len(payload) < length:
        overflow = pages[_number(following)]
        following = overflow[:4]
        payload += overflow[4 : 4 + length - len(payload)]
    return rowid, _record(memoryview(payload))


def _bytes_on_the_page(page: memoryview, length: int) -> int:
    """How much of a payload precedes its overflow pages, by the file format's formulas."""
    size = len(page)
    most = size - 35 if page[0] == _TABLE_LEAF else (size - 12) * 64 // 255 - 23
    if length <= most:
        return length
    least = (size - 12) * 32 // 255 - 23
    local = least + (length - least) % (size - 4)
    return local if local <= most else least


def _record(payload: memoryview) -> list[Value]:
    header_end, at = _varint(payload, 0)
    values = []
    start = header_end
    while at < header_end:
        serial_type, at = _varint(payload, at)
        length = _LENGTHS[serial_type] if serial_type < _FIRST_BLOB else (serial_type - _FIRST_BLOB) // 2
        values.append(_value(serial_type, bytes(payload[start : start + length])))
        start += length
    if start != len(payload):
        raise ValueError("the columns do not add up")
    return values


def _value(serial_type: int, raw: bytes) -> Value:
    if serial_type in _CONSTANTS:
        return _CONSTANTS[serial_type]
    if serial_type < _FLOAT:
        return int.from_bytes(raw, "big", signed=True)
    if serial_type == _FLOAT:
        return float(struct.unpack(">d", raw)[0])
    return raw.decode("utf-8") if serial_type % 2 else raw


def _varint(data: memoryview, at: int) -> tuple[int, int]:
    """The number, and where it ends."""
    number = 0
    for position in range(at, at + 8):
        number = number << 7 | data[position] & 127
        if data[position] < 128:
            return number, position + 1
    return number << 8 | data[at + 8], at + 9


def _number(data: memoryview) -> int:
    return int.from_bytes(data, "big")
