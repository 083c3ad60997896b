"""Order times on the test games, beside spawningtool's and the estimate from finish times.

Research is checked against its command as sc2reader names it, where there is just one. Supply is
summed from each reconstruction's units, and checked against the game's own figure up to 5:00.
spawningtool does not say which unit died, so its own routine dates our list of pieces.

python benchmarks/order_accuracy.py
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from spawningtool.parser import GameParser

from fogline.errors import UnusableReplayError
from fogline.rules.clock import LOOPS_PER_SECOND, to_loop
from fogline.rules.pieces import PIECE_CODES
from fogline.rules.races import RACES
from fogline.rules.supply import SupplyHistory, supply_costs
from fogline.sources.estimates import estimate_orders
from fogline.sources.options import ReadOptions
from fogline.sources.replay_file import read_game, to_tables
from harness import describe_machine, held_out_files, timed
from intervals import ratio_interval
from research_names import RESEARCH_OF_COMMAND

TOLERANCE_LOOPS = 2 * LOOPS_PER_SECOND
SUPPLY_UNTIL = to_loop("5:00")

Tables = dict[str, pl.DataFrame]


def read(path: Path, *, vision: bool) -> Tables:
    return to_tables([read_game(path.read_bytes(), str(path), ReadOptions(vision=vision))])


def single_commands(replay: Any) -> dict[tuple[int, str], int]:
    """By player and research, the loop of its command, if sc2reader finds just one."""
    loops = defaultdict(list)
    for event in replay.game_events:
        if name := RESEARCH_OF_COMMAND.get(getattr(event, "ability_name", "")):
            loops[event.player.pid, name].append(event.frame)
    return {key: found[0] for key, found in loops.items() if len(found) == 1}


def with_their_orders(pieces: pl.DataFrame, parser: GameParser) -> pl.DataFrame:
    """Our pieces, with spawningtool's time for each that appears only when it is finished."""
    columns = pieces["player", "piece", "ordered_loop", "start_loop"]
    loops = [
        round(parser.adjust_build_time(start, player, name)[0]) if ordered < start else start
        for player, name, ordered, start in columns.rows()
    ]
    return pieces.with_columns(ordered_loop=pl.Series(loops))


def checks(
    pieces: pl.DataFrame, tables: Tables, commands: dict[tuple[int, str], int]
) -> Iterator[tuple[str, bool]]:
    """The measure's name and whether it is met, for each research and each sample."""
    races = dict(tables["players"]["player", "race"].rows())
    research = pieces.filter(kind="upgrade").drop_nulls("done_loop")
    for player, name, ordered in research["player", "piece", "ordered_loop"].rows():
        if (player, name) in commands:
            is_near = abs(ordered - commands[player, name]) <= TOLERANCE_LOOPS
            yield "Research", is_near
            yield f"Research, {races[player]}", is_near

    players, *loops = (
        column.fill_null(-1).cast(pl.Int64).to_numpy()
        for column in pieces["player", "ordered_loop", "start_loop", "end_loop"]
    )
    codes = pieces["piece"].replace_strict(PIECE_CODES).to_numpy()
    history = SupplyHistory.of(
        players, supply_costs(tables["games"]["base_build"][0])[codes], *loops
    )
    samples = tables["economy"].filter(pl.col("loop") <= SUPPLY_UNTIL)
    summed = history.before(
        *(samples[name].cast(pl.Int64).to_numpy() for name in ("player", "loop"))
    )
    for (player, figure), ours in zip(samples["player", "supply_used"].rows(), summed, strict=True):
        yield f"Supply, {races[player]}", ours == figure


def main() -> None:
    files = held_out_files()
    read(max(files, key=lambda path: path.stat().st_size), vision=True)  # Compiles the kernels.
    results: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    game_of_case: dict[str, list[int]] = defaultdict(list)
    seconds: dict[str, float] = defaultdict(float)
    compared = 0
    for path in files:
        parser = None
        with timed() as their_cost, suppress(Exception):
            attempt = GameParser(str(path))
            attempt.get_parsed_data()
            parser = attempt
        if parser is None:
            continue
        try:
            with timed() as full_cost:
                tables = read(path, vision=True)
        except UnusableReplayError:
            continue
        compared += 1
        with timed() as quick_cost:
            quick = read(path, vision=False)
        seconds["Fogline"] += full_cost.cpu
        seconds["--no-vision"] += quick_cost.cpu
        seconds["spawningtool"] += their_cost.cpu
        commands = single_commands(parser.replay)
        for title, pieces in {
            "Fogline": tables["pieces"],
            "--no-vision": quick["pieces"],
            "Estimate": estimate_orders(quick["pieces"], quick["games"]),
            "spawningtool": with_their_orders(quick["pieces"], parser),
        }.items():
            for measure, is_met in checks(pieces, tables, commands):
                results[measure][title].append(is_met)
                if title == "Fogline":
                    game_of_case[measure].append(compared)

    print(describe_machine("sc2reader", "spawningtool"))
    print(f"{compared} of {len(files)} test games, which both can read")
    titles = list(results["Research"])
    print(f"| | Cases | {' | '.join(titles)} | Fogline's interval |")
    by_race = [
        f"{measure}, {race}" for measure in ("Research", "Supply") for race in RACES.values()
    ]
    for measure in ("Research", *by_race):
        shares = " | ".join(f"{np.mean(results[measure][title]):.1%}" for title in titles)
        met, games = results[measure]["Fogline"], game_of_case[measure]
        low, high = ratio_interval(np.bincount(games, met), np.bincount(games))
        print(f"| {measure} | {len(met)} | {shares} | {low:.1%} to {high:.1%} |")
    costs = (
        f"{1000 * seconds[title] / compared:.1f}" if title in seconds else "" for title in titles
    )
    print(f"| CPU ms for one game alone | | {' | '.join(costs)} |")


if __name__ == "__main__":
    main()
