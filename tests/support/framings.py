"""One batch's records in each framing that a codec allows, written by hand with stored blocks."""

import struct
import zlib

from support.wire import make_batch

GZIP, SNAPPY, LZ4, ZSTD = 1, 2, 3, 4
HEADER_BYTES = 61
# More than Java asks of a decoder at once, which is 16 KiB.
VALUES = [letter * 9000 for letter in (b"a", b"b", b"c")]
RECORDS = make_batch(VALUES)[HEADER_BYTES:]
HALVES = RECORDS[:10_000], RECORDS[10_000:]


def batch_with(codec, payload, values=VALUES):
    return make_batch(values, attributes=codec, payload=payload)


def gzip(data, flags=0, fields=b""):
    member = zlib.compress(data, wbits=31)
    header = member[:3] + bytes([flags]) + member[4:10] + fields
    checksum = struct.pack("<H", zlib.crc32(header) & 0xFFFF) if flags & 2 else b""
    return header + checksum + member[10:]


def snappy(*blocks, version=1):
    """Each block is one literal of 128 to 32,767 bytes."""
    stream = b"\x82SNAPPY\0" + struct.pack(">ii", version, 1)
    for data in blocks:
        size = len(data)
        length = bytes([size & 127 | 128, size >> 7 & 127 | 128, size >> 14])
        block = length + b"\xf4" + struct.pack("<H", size - 1) + data
        stream += struct.pack(">i", len(block)) + block
    return stream


def xxh32(data):
    primes = (2654435761, 2246822519, 3266489917, 668265263, 374761393)

    def turned(number, bits):
        number %= 1 << 32
        return number << bits | number >> (32 - bits)

    words = [word for (word,) in struct.iter_unpack("<I", data[: len(data) & ~3])]
    striped = len(data) // 16 * 4
    lanes = [primes[0] + primes[1], primes[1], 0, -primes[0]]
    for index, word in enumerate(words[:striped]):
        lanes[index % 4] = turned(lanes[index % 4] + word * primes[1], 13) * primes[0]
    state = len(data) + (sum(map(turned, lanes, (1, 7, 12, 18))) if striped else primes[4])
    for word in words[striped:]:
        state = turned(state + word * primes[2], 17) * primes[3]
    for byte in data[len(data) & ~3 :]:
        state = turned(state + byte * primes[4], 11) * primes[0]
    for shift, factor in ((15, primes[1]), (13, primes[2]), (16, 1)):
        state %= 1 << 32
        state = (state ^ state >> shift) * factor
    return state


def lz4(*blocks, flags=0x60, fields=b"", end=bytes(4)):
    descriptor = bytes([flags, 0x40]) + fields
    frame = b"\x04\x22\x4d\x18" + descriptor + bytes([xxh32(descriptor) >> 8 & 255])
    for data in blocks:
        frame += struct.pack("<I", len(data) | 1 << 31) + data
        frame += struct.pack("<I", xxh32(data)) if flags & 0x10 else b""
    return frame + end


def zstd(*blocks, window_log=21, eighths=0, size=None):
    frame = b"\x28\xb5\x2f\xfd" + bytes([0x80 if size else 0, (window_log - 10) << 3 | eighths])
    frame += struct.pack("<I", size) if size else b""
    for number, data in enumerate(blocks, 1):
        frame += (len(data) << 3 | (number == len(blocks))).to_bytes(3, "little") + data
    return frame


def pieces(size):
    return [RECORDS[start : start + size] for start in range(0, len(RECORDS), size)]


SKIPPABLE = b"\x50\x2a\x4d\x18" + struct.pack("<I", 2) + b"no"
LZ4_CHECKSUM = struct.pack("<I", xxh32(RECORDS))
LZ4_SIZE = struct.pack("<Q", len(RECORDS))

# Every client reads these, and they are stored as they come.
STANDARD = {
    "gzip": (GZIP, gzip(RECORDS)),
    "gzip with every field": (GZIP, gzip(RECORDS, 0x1E, b"\2\0xyname\0comment\0")),
    "snappy": (SNAPPY, snappy(*HALVES)),
    "snappy of version 0": (SNAPPY, snappy(*HALVES, version=0)),
    "lz4": (LZ4, lz4(*HALVES)),
    "lz4 with every check": (
        LZ4,
        lz4(*HALVES, flags=0x7C, fields=LZ4_SIZE, end=bytes(4) + LZ4_CHECKSUM),
    ),
    "zstd": (ZSTD, zstd(*HALVES)),
    "zstd with the largest window": (ZSTD, zstd(*HALVES, window_log=27)),
    "zstd with a window smaller than its content": (ZSTD, zstd(*pieces(1024), window_log=10)),
}
# Kafka takes these, as Java reads them.
IRREGULAR = {
    "gzip padded with zeros": (GZIP, gzip(RECORDS) + bytes(3)),
    "gzip padded with text": (GZIP, gzip(RECORDS) + b"padding" * 10),
    "gzip padded with part of a header": (GZIP, gzip(RECORDS) + b"\x1f\x8b\x08\0"),
    "gzip in two members": (GZIP, b"".join(map(gzip, HALVES))),
    "gzip with a reserved flag": (GZIP, gzip(RECORDS, 0x80)),
    "snappy padded": (SNAPPY, snappy(*HALVES) + bytes(3)),
    "snappy in two streams": (SNAPPY, b"".join(map(snappy, HALVES))),
    "lz4 padded": (LZ4, lz4(*HALVES) + b"padding"),
    "lz4 with a wrong content checksum": (LZ4, lz4(*HALVES, flags=0x64, end=bytes(8))),
    "lz4 with a wrong content size": (LZ4, lz4(*HALVES, flags=0x68, fields=b"\1" + bytes(7))),
    "lz4 that ends with an empty block": (LZ4, lz4(*HALVES, b"", end=b"")),
    "zstd in two frames": (ZSTD, b"".join(map(zstd, HALVES))),
    "zstd after a skippable frame": (ZSTD, SKIPPABLE + zstd(*HALVES)),
}
# The codecs' own libraries read these, and Java does not.
UNREADABLE_IN_JAVA = {
    "snappy with a second stream of version 0": (
        SNAPPY,
        snappy(HALVES[0]) + snappy(HALVES[1], version=0),
    ),
    "lz4 with a dictionary id": (LZ4, lz4(*HALVES, flags=0x61, fields=b"dict")),
    "lz4 with linked blocks": (LZ4, lz4(*HALVES, flags=0x40)),
    "lz4 with an empty block inside": (LZ4, lz4(HALVES[0], b"", HALVES[1])),
    "zstd with a window of 2^28": (ZSTD, zstd(*HALVES, window_log=28)),
    "zstd with a window just over 2^27": (ZSTD, zstd(*HALVES, window_log=27, eighths=1)),
    "zstd with such a window and a size": (ZSTD, zstd(*HALVES, window_log=28, size=len(RECORDS))),
    "zstd with such a window in its second frame": (
        ZSTD,
        zstd(HALVES[0]) + zstd(HALVES[1], window_log=28),
    ),
    "zstd with a block over its window": (ZSTD, zstd(*HALVES, window_log=10)),
}
DAMAGED = {
    "gzip with a cut second member": (GZIP, gzip(RECORDS) + gzip(bytes(range(256)))[:-20]),
    "gzip with a wrong checksum": (GZIP, gzip(RECORDS)[:-8] + bytes(4) + gzip(RECORDS)[-4:]),
    "snappy padded with an empty block": (SNAPPY, snappy(*HALVES) + bytes(4)),
    "lz4 with no end mark": (LZ4, lz4(*HALVES, end=b"")),
    "lz4 that lacks its content checksum": (LZ4, lz4(*HALVES, flags=0x64)),
    "lz4 in two frames": (LZ4, b"".join(map(lz4, HALVES))),
    "zstd padded": (ZSTD, zstd(*HALVES) + bytes(8)),
}
