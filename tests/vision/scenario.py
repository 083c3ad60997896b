"""Small games, written as decoded events. Times are loops, and player n is user n - 1."""

import numpy as np
import polars as pl

from fogline.replay import commands, tracker
from fogline.replay.commands import COMMAND, Commands
from fogline.replay.tracker import EVENT, RECYCLE_BITS, Tracker
from fogline.rules.pieces import PIECES
from fogline.vision.reconstruct import reconstruct
from fogline.vision.recording import Recording, SeatedPlayer
from fogline.vision.sightings import sighting_rows

STARTS = {1: (30, 30), 2: (170, 170)}
MOVE, ATTACK = 42, 45


def _records(rows, dtype):
    ordered = sorted(rows, key=lambda row: row["loop"])
    return np.array([tuple(row.get(name, -1) for name in dtype.names) for row in ordered], dtype)


def _named(tag, prefix=""):
    if tag is None:
        return {}
    return {f"{prefix}index": tag >> RECYCLE_BITS, f"{prefix}recycle": tag % 2**RECYCLE_BITS}


class Scenario:
    def __init__(self):
        self.happened, self.input, self.items, self.names, self.owners = [], [], [], [], {}
        self.base_build = 80949
        self.bases = {player: self.born("Nexus", player, at) for player, at in STARTS.items()}

    def event(self, kind, loop, tag=None, name=None, at=(-1, -1), other=None, **fields):
        if name is not None:
            self.names += [name] * (name not in self.names)
            fields["name"] = self.names.index(name)
        fields |= {"kind": kind, "loop": loop, "x": at[0], "y": at[1]}
        self.happened.append(fields | _named(tag) | _named(other, "other_"))

    def born(self, name, player, at, loop=0, *, by=None, kind=tracker.BORN, **fields):
        tag = len(self.owners) + 1 << RECYCLE_BITS | 1
        self.owners[tag] = player
        self.event(kind, loop, tag, name, at, by, player=player, **fields)
        return tag

    def dies(self, tag, loop, at, killer=None):
        self.event(tracker.DIED, loop, tag, at=at, other=killer, player=self.owners.get(killer, -1))

    def fights(self, tag, loop, at):
        """The tracker lists a unit that has dealt or taken damage in the last 240 loops."""
        self.event(tracker.POSITIONS, loop, tag, at=at)

    def command(self, player, kind, loop, listed=(), added=(), **fields):
        fields |= {"first": len(self.items), "listed": len(listed), "added": len(added)}
        self.input.append({"user": player - 1, "kind": kind, "loop": loop, **fields})
        self.items += [*listed, *added]

    def look(self, player, loop, at):
        self.command(player, commands.CAMERA, loop, x=round(256 * at[0]), y=round(256 * at[1]))

    def hotkey(self, tags, loop):
        """Select by a control group, which says nothing of where the units are."""
        player = self.owners[tags[0]]
        self.command(player, commands.SELECT, loop, added=tags, group=1, mask=commands.KEEP_LISTED)
        self.command(player, commands.GROUP, loop, group=1, action=commands.RECALL, mask=0)

    def order(self, tags, loop, at=None, *, on=None, height=10, queued=False, live=True, **fields):
        self.hotkey(tags, loop)
        if at is not None:
            fields |= {axis: round(4096 * v) for axis, v in zip("xyz", (*at, height), strict=True)}
        if on is not None:
            flags = commands.LIVE if live else commands.SNAPSHOT
            fields |= {"tag": on * live, "owner": self.owners[on], "target_flags": flags}
        flags = commands.QUEUED * queued | fields.pop("flags", 0)
        self.command(self.owners[tags[0]], commands.ORDER, loop, flags=flags, **fields)

    def recording(self, end=2000):
        return Recording.until(
            end,
            Tracker(_records(self.happened, EVENT), self.names),
            Commands(_records(self.input, COMMAND), np.array(self.items, np.int64)),
            tuple(SeatedPlayer(player, player - 1, at) for player, at in STARTS.items()),
            base_build=self.base_build,
        )

    def place(self, tag, loop, **options):
        scene = reconstruct(self.recording(), **options)
        tracks = scene.at(loop)
        (track,) = tracks[tracks["unit"] == scene.units.find(np.array([tag]))]
        return float(track["x"]), float(track["y"])

    def table(self, name="sightings", end=2000, **options):
        rows = sighting_rows(reconstruct(self.recording(end), **options))[name]
        frame = pl.DataFrame({column: rows[column] for column in rows.dtype.names})
        if "piece" not in frame.columns:
            return frame
        return frame.with_columns(piece=pl.Series(list(PIECES)).gather(frame["piece"]))

    def seen(self, tag, name="sightings", **options):
        """The (start, end) of each stretch in which the enemy saw this unit."""
        return self.table(name, **options).filter(tag=tag).select("start_loop", "end_loop").rows()
