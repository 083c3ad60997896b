"""Encoders for the replay format, and Blizzard's own decoder to check them and ours against."""

import bz2
import importlib.util
import struct
import zlib
from functools import cache
from importlib.resources import files
from itertools import accumulate

import mpyq


@cache
def protocol(build):
    """An s2protocol module, loaded from its file: its package fails on Python 3.12 and later."""
    name = f"protocol{build}"
    spec = importlib.util.spec_from_file_location(name, files("s2protocol") / f"versions/{name}.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _vint(number):
    rest, out = abs(number) << 1 | (number < 0), bytearray()
    while rest > 0x7F:
        out.append(rest & 0x7F | 0x80)
        rest >>= 7
    return bytes([*out, rest])


def versioned(typeinfos, typeid, value):
    """A struct holds only the fields that `value` has."""
    kind, arguments = typeinfos[typeid]
    match kind:
        case "_int":
            return b"\x09" + _vint(value)
        case "_bool":
            return bytes([6, value])
        case "_blob":
            return b"\x02" + _vint(len(value)) + value
        case "_optional" if value is None:
            return b"\x04\x00"
        case "_optional":
            return b"\x04\x01" + versioned(typeinfos, arguments[0], value)
        case "_array":
            items = (versioned(typeinfos, arguments[1], item) for item in value)
            return b"\x00" + _vint(len(value)) + b"".join(items)
        case "_choice":
            tag, member = _case(arguments[1], value)
            return b"\x03" + _vint(tag) + versioned(typeinfos, member, *value.values())
    fields = [
        _vint(tag) + versioned(typeinfos, member, value[name])
        for name, member, tag in arguments[0]
        if name in value
    ]
    return b"\x05" + _vint(len(fields)) + b"".join(fields)


def _case(cases, value):
    return next((tag, member) for tag, (name, member) in cases.items() if name in value)


class BitWriter:
    """Fields that a value lacks are written as zero, empty or absent."""

    def __init__(self, typeinfos):
        self.typeinfos, self.data, self.used = typeinfos, bytearray(), 8

    def align(self):
        self.used = 8

    def bits(self, value, count):
        while count:
            if self.used == 8:
                self.data.append(0)
                self.used = 0
            taken = min(count, 8 - self.used)
            count -= taken
            self.data[-1] |= (value >> count & (1 << taken) - 1) << self.used
            self.used += taken

    def number(self, bounds, value):
        self.bits(max(value - bounds[0], 0), bounds[1])

    def write(self, typeid, value=None):
        kind, arguments = self.typeinfos[typeid]
        match kind:
            case "_int" | "_bool":
                self.number(arguments[0] if arguments else (0, 1), value or 0)
            case "_blob":
                text = (value or b"").ljust(arguments[0][0], b"\0")
                self.number(arguments[0], len(text))
                self.align()
                self.data += text
            case "_bitarray":
                size, mask = value or (0, 0)
                self.number(arguments[0], size)
                self.bits(mask, size)
            case "_optional":
                self.bits(value is not None, 1)
                if value is not None:
                    self.write(arguments[0], value)
            case "_array":
                self.number(arguments[0], len(value or ()))
                for item in value or ():
                    self.write(arguments[1], item)
            case "_choice":
                value = value or {arguments[1][0][0]: None}
                tag, member = _case(arguments[1], value)
                self.number(arguments[0], tag)
                self.write(member, *value.values())
            case "_struct":
                for name, member, _ in arguments[0]:
                    self.write(member, (value or {}).get(name))


_PACKERS = {"bzip2": (b"\x10", bz2.compress), "zlib": (b"\x02", zlib.compress)}
_MPQ = mpyq.MPQArchive.__new__(mpyq.MPQArchive)
_SECTOR = 512


def _pack(data, compression):
    if compression is None:
        return data
    mark, compress = _PACKERS[compression]
    return min(data, mark + compress(data), key=len)


def _encrypt(table, name):
    key, state, words = _MPQ._hash(name, "TABLE"), 0xEEEEEEEE, []
    for (word,) in struct.iter_unpack("<I", table):
        state = state + _MPQ.encryption_table[0x400 + (key & 0xFF)] & 0xFFFFFFFF
        words.append((word ^ key + state) & 0xFFFFFFFF)
        key = ((~key << 21) + 0x11111111 | key >> 11) & 0xFFFFFFFF
        state = word + state * 33 + 3 & 0xFFFFFFFF
    return struct.pack(f"<{len(words)}I", *words)


def archive(header, members, *, compression="bzip2", sectors=False):
    """A replay file from its header block and its members by name."""
    body, names, blocks = bytearray(), bytearray(), bytearray()
    for place, (name, data) in enumerate(members.items()):
        stored, flags = _pack(data, compression), 0x81000200
        if sectors:
            parts = [
                _pack(data[at : at + _SECTOR], compression) for at in range(0, len(data), _SECTOR)
            ]
            bounds = accumulate(map(len, parts), initial=4 * len(parts) + 4)
            stored, flags = (
                struct.pack(f"<{len(parts) + 1}I", *bounds) + b"".join(parts),
                0x80000200,
            )
        names += struct.pack(
            "<4I", _MPQ._hash(name, "HASH_A"), _MPQ._hash(name, "HASH_B"), 0, place
        )
        blocks += struct.pack("<4I", 32 + len(body), len(stored), len(data), flags)
        body += stored
    tables_at, count = 32 + len(body), len(members)
    front = (b"MPQ\x1b" + struct.pack("<3I", 512, 1024, len(header)) + header).ljust(1024, b"\0")
    sizes = (32, tables_at + 32 * count, 0, 0, tables_at, tables_at + 16 * count, count, count)
    tables = _encrypt(names, "(hash table)") + _encrypt(blocks, "(block table)")
    return bytes(front + b"MPQ\x1a" + struct.pack("<2I2H4I", *sizes) + body + tables)
