"""One kernel for every bit-packed layout, driven by a table of instructions.

A layout's nested types are flattened into a program. Running it yields a token for each value
that was asked for, by its dotted path: `m_syncLobbyState.m_gameDescription.m_mapSizeX`.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from fogline.kernels import inlined, inner, int64, short_kernel, unsigned
from fogline.replay.layouts import TypeInfo

# An instruction reads a number of `width` bits, adds `base`, and acts on it.
_STOP, _SKIP, _INT, _BLOB, _BITS, _OPTIONAL, _CHOICE, _ARRAY, _REPEAT, _JUMP, _FAIL = range(11)
_PARTS = ("action", "width", "base", "field", "target")
_ACTION, _TARGET = _PARTS.index("action"), _PARTS.index("target")
_INSTRUCTION = np.dtype([(part, np.int64) for part in _PARTS])
_MAX_NESTING = 8
WORD_BITS = 32

FIELD, ITEM, VALUE = range(3)
"""A token's columns. ITEM is the value's place in the outermost array around it."""

BROKEN = -1


def compile_type(
    typeinfos: list[TypeInfo], typeid: int, fields: Mapping[str, int], program: list[list[int]]
) -> int:
    """Append to `program` the instructions that read one type, and return where they start.

    `fields` numbers the paths to emit. A choice emits its case, an array or a string its length,
    and a bit mask the place of each set bit.
    """

    def add(action: int, bounds: tuple[int, int] = (0, 0), field: int = -1) -> list[int]:
        program.append([action, bounds[1], bounds[0], field, 0])
        return program[-1]

    def visit(typeid: int, path: tuple[str, ...]) -> None:
        kind, arguments = typeinfos[typeid]
        field = fields.get(".".join(path), -1)
        match kind:
            case "_int" | "_bool" | "_fourcc":
                bounds = arguments[0] if arguments else (0, 1 if kind == "_bool" else 32)
                add(_SKIP if field < 0 else _INT, bounds, field)
            case "_blob":
                add(_BLOB, arguments[0], field)
            case "_bitarray":
                add(_BITS, arguments[0], field)
            case "_struct":
                for name, member, _ in arguments[0]:
                    visit(member, (*path, name))
            case "_optional":
                test = add(_OPTIONAL, (0, 1))
                visit(arguments[0], path)
                test[_TARGET] = len(program)
            case "_array":
                head, body = add(_ARRAY, arguments[0], field), len(program)
                visit(arguments[1], (*path, "*"))
                add(_REPEAT)[_TARGET] = body
                head[_TARGET] = len(program)
            case "_choice":
                add(_CHOICE, arguments[0], field)
                cases = [add(_FAIL) for _ in range(1 << arguments[0][1])]
                exits = []
                for case, (name, member) in arguments[1].items():
                    cases[case][_ACTION], cases[case][_TARGET] = _JUMP, len(program)
                    visit(member, (*path, name))
                    exits.append(add(_JUMP))
                for jump in exits:
                    jump[_TARGET] = len(program)
            case "_null":
                pass
            case _:
                add(_FAIL)

    entry = len(program)
    visit(typeid, ())
    add(_STOP)
    return entry


def assemble(program: list[list[int]]) -> NDArray[np.void]:
    """The instructions in the form that `run` takes."""
    return np.array(program, np.int64).view(_INSTRUCTION)[:, 0]


def new_stack() -> NDArray[np.int64]:
    """Scratch space for `run`: the length of each open array and the place in it."""
    return np.zeros((_MAX_NESTING, 2), np.int64)


@short_kernel
def run_from_start(
    program: NDArray[np.void],
    data: NDArray[np.uint8],
    tokens: NDArray[np.int64],
    stack: NDArray[np.int64],
) -> tuple[int, int]:
    """`run` for Python, with the first type of `program` and the first bit of `data`."""
    return run(program, int64(0), data, int64(0), tokens, stack)


@inlined
def read_bits(data: NDArray[np.uint8], bit: int, width: int) -> int:
    """Bytes are used up from their low end, and the first bits taken are the most significant."""
    value = 0
    while width > 0:
        taken = min(width, 8 - (bit & 7))
        chunk = int64(data[unsigned(bit >> 3)]) >> (bit & 7) & ((1 << taken) - 1)
        value = value << taken | chunk
        bit += taken
        width -= taken
    return value


@inner
def run(
    program: NDArray[np.void],
    step: int,
    data: NDArray[np.uint8],
    bit: int,
    tokens: NDArray[np.int64],
    stack: NDArray[np.int64],
) -> tuple[int, int]:
    """Read one value at `bit` into `tokens`.

    Returns the next bit and the number of tokens. The bit is BROKEN if the data does not fit the
    layout, or the tokens do not fit their table.
    """
    end, depth, count = 8 * len(data), 0, int64(0)
    while True:
        instruction = program[unsigned(step)]
        action, width, field = instruction.action, instruction.width, instruction.field
        if action == _STOP:
            return (bit if bit <= end else BROKEN), count
        if action == _FAIL or bit + width > end:
            return BROKEN, count
        if action == _SKIP:
            bit, step = bit + width, step + 1
            continue
        if action == _JUMP:
            step = instruction.target
            continue
        if action == _OPTIONAL:  # The commonest of the rest, and it needs none of their work.
            is_there = read_bits(data, bit, int64(1))
            bit, step = bit + 1, step + 1 if is_there else instruction.target
            continue
        value = instruction.base + read_bits(data, bit, width)
        bit += width
        if field >= 0 and action != _BITS:
            if count == len(tokens):
                return BROKEN, count
            token = unsigned(count)
            tokens[token, FIELD], tokens[token, VALUE] = field, value
            tokens[token, ITEM] = stack[0, 1] if depth else 0
            count += 1

        if action == _INT:
            step += 1
            continue
        jumps = value == 0 and action == _ARRAY
        if action == _CHOICE:
            step += value
        elif action == _BLOB:
            bit = (bit + 7 & ~7) + 8 * value
        elif action == _BITS:
            if bit + value > end or (field >= 0 and count + value > len(tokens)):
                return BROKEN, count
            if field >= 0:
                count = _emit_mask(data, bit, value, field, tokens, count)
            bit += value
        elif action == _ARRAY and value > 0:
            if depth == _MAX_NESTING:
                return BROKEN, count
            stack[depth, 0], stack[depth, 1] = value, 0
            depth += 1
        elif action == _REPEAT:
            stack[depth - 1, 1] += 1
            jumps = stack[depth - 1, 1] < stack[depth - 1, 0]
            if not jumps:
                depth -= 1
        step = instruction.target if jumps else step + 1


@inner
def _emit_mask(
    data: NDArray[np.uint8], bit: int, size: int, field: int, tokens: NDArray[np.int64], count: int
) -> int:
    """A mask is written as numbers of 32 bits, the short one last. Each is a row of bytes, the
    short one last, and each byte has its lowest bit first.

    s2protocol reads a mask as one number, which misplaces the bits on both sides of each join.
    """
    done = 0
    while done < size:
        taken = min(size - done, 8 - (bit + done & 7), WORD_BITS - done % WORD_BITS)
        chunk = read_bits(data, bit + done, taken)
        for place in range(done, done + taken):
            if chunk >> (done + taken - 1 - place) & 1:
                byte_start = place & ~7
                tokens[count, FIELD], tokens[count, ITEM] = field, 0
                tokens[count, VALUE] = min(byte_start + 8, size) - 1 - (place & 7)
                count += 1
        done += taken
    return count
