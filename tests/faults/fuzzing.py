"""Feeds damaged replays to the readers, with Numba's bounds checks on.

    PYTHONPATH=tests python -m faults.fuzzing --cases 100000 [REPLAY...]

A case may give a game or a refusal. Anything else is printed with its number, which `--first`
repeats, and a case that takes 20 seconds ends the run.
"""

import argparse
import faulthandler
import json
import os
import random
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

_HANG_SECONDS = 20
_MEMBERS = ("replay.tracker.events", "replay.game.events", "replay.details", "replay.initData")
_TARGETS = {
    "archive": 20,
    "header": 3,
    "json": 4,
    **dict(zip(_MEMBERS, (33, 33, 4, 3), strict=True)),
}
_EXTREMES = (b"\x00", b"\xff", b"\x7f", b"\x80", b"\xff\xff\xff\xff", b"\x00\x00\x00\x80")
_HUGE_NUMBERS = (b"\x09\xfe\xff\xff\xff\x0f", b"\x09\xff\xff\x7f", b"\x09" + b"\xfe" * 8 + b"\x7f")
_ODD_VALUES = (
    None,
    -1,
    -7,
    0,
    15,
    255,
    70_000,
    2**31,
    2**62,
    2**70,
    1e30,
    "",
    "Nexus",
    [],
    [-3],
    {},
)


def mutated(data, rng, ends_only=False):
    data = bytearray(data)
    for _ in range(rng.choice((1, 1, 1, 2, 4, 16))):
        if not data:
            break
        place, size = rng.randrange(len(data)), rng.choice((1, 2, 4, 16, 256))
        if ends_only:  # The archive's headers and its two tables.
            place = rng.choice((place % 16, data.find(b"MPQ\x1a") + place % 32, -1 - place % 160))
            place %= len(data)
        match rng.randrange(10):
            case 0 | 1 | 2:
                data[place] ^= 1 << rng.randrange(8)
            case 3:
                data[place] = rng.randrange(256)
            case 4:
                extreme = rng.choice(_EXTREMES)
                data[place : place + len(extreme)] = extreme
            case 5:
                del data[place : place + rng.choice((size, len(data)))]
            case 6:
                source = rng.randrange(len(data))
                data[place:place] = data[source : source + size]
            case 7:
                data[place : place + size] = rng.randbytes(size)
            case _:  # Still well-formed in the tracker's encoding, so it gets past the decoder.
                if (start := data.find(b"\x09", place)) >= 0:
                    end = next((i for i in range(start + 1, len(data)) if data[i] < 0x80), start)
                    data[start : end + 1] = rng.choice((*_HUGE_NUMBERS, bytes([9, place % 128])))
    return bytes(data)


def mutated_json(text, rng):
    game = json.loads(text)
    for _ in range(rng.choice((1, 1, 3))):
        holder, key = game, rng.choice([*game, *["gameEvents", "trackerEvents"] * 8])
        while (inner := holder[key]) and isinstance(inner, dict | list) and rng.random() < 0.95:
            holder, key = (
                inner,
                rng.choice(list(inner if isinstance(inner, dict) else range(len(inner)))),
            )
        holder[key] = rng.choice(_ODD_VALUES)
    return json.dumps(game).encode()


def run(cases, replays, *, vision):
    from fogline.errors import UnusableReplayError
    from fogline.replay.archive import Archive
    from fogline.replay.commands import decode_commands
    from fogline.sources.options import ReadOptions
    from fogline.sources.replay_file import read_game, to_tables
    from fogline.sources.sc2egset import read_sc2egset
    from replay_format import archive
    from replay_writer import stargate_game
    from sources.dumping import dump_of

    options = ReadOptions(vision=vision, include_ai=True)
    written = stargate_game()
    files = [written.data(), *(Path(path).read_bytes() for path in replays)]
    seeds = [(a.header, {name: a.read(name) for name in _MEMBERS}) for a in map(Archive, files)]
    builds = [read_game(data, "", options).game["base_build"] for data in files]
    decode_commands(seeds[0][1]["replay.game.events"], builds[0])
    dumps = [json.dumps(dump_of(data)) for data in files[:2]]
    packings = [
        written.data(compression=how, sectors=cut)
        for how in ("bzip2", "zlib", None)
        for cut in (0, 1)
    ]

    def attempt(target, rng):
        if target == "json":
            return read_sc2egset(mutated_json(rng.choice(dumps), rng), "", options)
        if target == "archive":
            return read_game(
                mutated(rng.choice(packings + files[:3]), rng, rng.random() < 0.8), "", options
            )
        (header, members), build = rng.choice(list(zip(seeds, builds, strict=True)))
        if target == "header":
            header = mutated(header, rng)
        else:
            members = members | {target: mutated(members[target], rng)}
        if target == "replay.game.events":  # On its own, since a game survives its failure.
            decode_commands(members[target], build)
        # Packed after the damage, so that every checksum holds.
        packing = "bzip2" if rng.random() < 0.02 else None
        return read_game(archive(header, members, compression=packing), "", options)

    outcomes = Counter()
    for number in cases:
        rng = random.Random(number)
        (target,) = rng.choices(list(_TARGETS), list(_TARGETS.values()))
        faulthandler.dump_traceback_later(_HANG_SECONDS, exit=True)
        try:
            to_tables([attempt(target, rng)])
            outcomes[target, "read"] += 1
        except UnusableReplayError:
            outcomes[target, "refused"] += 1
        except Exception:
            outcomes[target, "FAULT"] += 1
            print(f"Case {number}, {target}:\n{traceback.format_exc(limit=-2)}", flush=True)
    faulthandler.cancel_dump_traceback_later()
    return outcomes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("replays", nargs="*", help="short real games to start from")
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--no-vision", action="store_true", help="saves most of the compiling")
    parser.add_argument("--cache", help="a folder that keeps the checked kernels between runs")
    given = parser.parse_args()
    # Numba's usual cache would hand back kernels that were compiled without the checks.
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=given.cache or cache)
        faulthandler.enable()
        cases = range(given.first, given.first + given.cases)
        outcomes = run(cases, given.replays, vision=not given.no_vision)
    for (target, outcome), count in sorted(outcomes.items()):
        print(f"{target:24}{outcome:10}{count:7,}")
    sys.exit(any(outcome == "FAULT" for _, outcome in outcomes))


if __name__ == "__main__":
    main()
