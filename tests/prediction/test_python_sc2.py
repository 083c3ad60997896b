"""The adapter, on python-sc2's real classes fed with protocol messages. No game runs."""

import asyncio
import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from s2clientprotocol import common_pb2, raw_pb2, sc2api_pb2
from sc2.bot_ai import BotAI
from sc2.game_data import GameData
from sc2.game_info import GameInfo
from sc2.game_state import GameState
from sc2.ids.unit_typeid import UnitTypeId
from sc2.ids.upgrade_id import UpgradeId
from sc2.position import Point2

from fogline.live import LivePredictor, Seen
from fogline.live.python_sc2 import Scout

_SIZE, _HOME, _AWAY = 160, (30.5, 30.5), (130.5, 130.5)
_OWN, _ENEMY = raw_pb2.Self, raw_pb2.Enemy


def image(grid, bits=8):
    data = np.packbits(grid) if bits == 1 else grid
    return common_pb2.ImageData(
        bits_per_pixel=bits, size={"x": _SIZE, "y": _SIZE}, data=data.tobytes()
    )


def unit(tag, name, at, alliance=_ENEMY, **fields):
    fields = {"display_type": raw_pb2.Visible, "build_progress": 1.0, **fields}
    return raw_pb2.Unit(
        tag=tag,
        unit_type=UnitTypeId[name].value,
        alliance=alliance,
        pos={"x": at[0], "y": at[1]},
        **fields,
    )


class Match:
    """A Protoss bot against Random."""

    def __init__(self, bot, enemy_starts=(_AWAY,)):
        self.bot, ground = bot, np.ones((_SIZE, _SIZE), np.uint8)
        players = [
            {
                "player_id": 1,
                "type": 1,
                "race_requested": common_pb2.Protoss,
                "race_actual": common_pb2.Protoss,
            },
            {"player_id": 2, "type": 1, "race_requested": common_pb2.Random},
        ]
        start = {
            "map_size": {"x": _SIZE, "y": _SIZE},
            "playable_area": {"p1": {"x": _SIZE, "y": _SIZE}},
            "start_locations": [{"x": x, "y": y} for x, y in enemy_starts],
            "pathing_grid": image(ground, 1),
            "placement_grid": image(ground, 1),
            "terrain_height": image(ground),
        }
        self.info = sc2api_pb2.Response(game_info={"player_info": players, "start_raw": start})
        types = [
            {"unit_id": kind.value, "name": kind.name, "available": True} for kind in UnitTypeId
        ]
        bot._initialize_variables()
        data = GameData(sc2api_pb2.ResponseData(units=types))
        bot._prepare_start(None, 1, GameInfo(self.info.game_info), data, base_build=95299)
        bot.game_info.player_start_location = Point2(_HOME)
        bot._expansion_positions_list = [
            Point2(at) for at in (_HOME, _AWAY, (105, 135), (135, 95), (80, 120))
        ]

    def show(self, seconds, *units, sees_base=False, dead=(), upgrades=()):
        visibility = np.zeros((_SIZE, _SIZE), np.uint8)
        visibility[115:145, 115:145] = 2 if sees_base else 1
        raw = {
            "units": [unit(1, "NEXUS", _HOME, _OWN), *units],
            "map_state": {"visibility": image(visibility), "creep": image(0 * visibility, 1)},
            "event": {"dead_units": dead},
            "player": {"upgrade_ids": [UpgradeId[name].value for name in upgrades]},
        }
        observed = {
            "game_loop": round(22.4 * seconds),
            "raw_data": raw,
            "player_common": {"food_workers": 20},
        }
        self.bot._prepare_step(
            GameState(sc2api_pb2.ResponseObservation(observation=observed)), self.info
        )
        return self.bot


def test_snapshots_morphs_and_a_random_opponent(model):
    match, scout = Match(BotAI()), Scout(model)
    direct = LivePredictor("Protoss", start=_HOME, enemy_start=_AWAY, model=model)
    own = {"Nexus": 1, "Probe": 20}

    def same(bot, **moment):
        prediction = scout.step(bot)
        assert prediction == direct.update(bot.time, **{"own": own, **moment})
        return prediction

    assert same(match.show(10)).openings == {}
    hatchery, pool = (
        unit(7, "HATCHERY", _AWAY),
        unit(8, "SPAWNINGPOOL", (125, 125), build_progress=0.5),
    )
    seen = [Seen(7, "Hatchery", *_AWAY), Seen(8, "SpawningPool", 125, 125, 0.5)]
    bot = match.show(90, hatchery, pool, unit(9, "LARVA", _AWAY), sees_base=True)
    assert set(same(bot, enemies=seen, spots=range(9)).openings) == set(
        model.predictor("ZvP").outputs.chapters["openings"].names
    )

    snapshot = unit(800, "SPAWNINGPOOL", (125, 125), display_type=raw_pb2.Snapshot)
    ling = [Seen(11, "Zergling", 60, 60)]
    assert (
        same(
            match.show(150, snapshot, unit(11, "ZERGLINGBURROWED", (60, 60))), enemies=ling
        ).expected_counts["SpawningPool"]
        < 1.5
    )
    same(match.show(160, unit(11, "BANELINGCOCOON", (60, 60))), enemies=ling)
    same(match.show(175, unit(11, "BANELING", (60, 60))), enemies=[Seen(11, "Baneling", 60, 60)])

    prism = unit(
        20,
        "WARPPRISMPHASING",
        _HOME,
        _OWN,
        passengers=[{"tag": 21, "unit_type": UnitTypeId.ADEPT.value}],
    )
    fake = unit(22, "PHOENIX", _HOME, _OWN, is_hallucination=True)
    bot = match.show(
        250, prism, fake, dead=[11], upgrades=["WARPGATERESEARCH", "CARRIERLEASHRANGEUPGRADE"]
    )
    final = same(bot, own=own | {"WarpPrism": 1, "Adept": 1, "WarpGateResearch": 1}, deaths=[11])
    assert final.unseen_tech["BanelingNest"] > 0.5


def test_the_enemys_start_is_found_among_several(model):
    several, single = Match(BotAI(), [(30.5, 130.5), _AWAY]), Match(BotAI())
    first, second = (
        Scout(model).step(match.show(80, unit(7, "NEXUS", _AWAY), sees_base=True))
        for match in (several, single)
    )
    assert first == second


@pytest.mark.parametrize("is_active", [False, True])
def test_only_a_tech_buildings_activity_is_passed_on(model, monkeypatch, is_active):
    told = {}
    monkeypatch.setattr(LivePredictor, "update", lambda *_, **moment: told.update(moment))
    names = ("TWILIGHTCOUNCIL", "NEXUS")
    units = [unit(tag, name, _AWAY, is_active=is_active) for tag, name in enumerate(names, 5)]
    Scout(model).step(Match(BotAI()).show(250, *units))
    working = {seen.piece: seen.is_working for seen in told["enemies"]}
    assert working == {"TwilightCouncil": is_active, "Nexus": None}


def test_undetected_dark_templar_prove_their_shrine(model):
    cloaked = {"display_type": raw_pb2.Hidden, "cloak": raw_pb2.Cloaked, "build_progress": 0}
    templar = [unit(tag, "DARKTEMPLAR", (33, 33), **cloaked) for tag in (5, 6)]
    prediction = Scout(model).step(Match(BotAI()).show(290, *templar))
    assert prediction.unseen_tech["DarkShrine"] >= 0.97
    assert prediction.forecast["DarkTemplar"] == 1


def test_a_hallucination_is_forgotten_once_it_is_known_for_one(model):
    def last_prediction(*scenes):
        match, scout = Match(BotAI()), Scout(model)
        probe = unit(4, "PROBE", (60, 60))
        return [scout.step(match.show(at, probe, *units)) for at, *units in scenes][-1]

    passes, caught = (unit(5, "COLOSSUS", (50, 50), is_hallucination=h) for h in (False, True))
    fooled = last_prediction((300, passes), (305, passes), (310, passes), (340,))
    undeceived = last_prediction((300, passes), (305, caught), (310, passes), (340,))
    assert undeceived == last_prediction((300,), (305,), (310,), (340,))
    assert fooled != undeceived


def test_looks_at_an_empty_start_are_forgotten_when_the_real_one_is_found(model):
    other_start = (30.5, 130.5)
    predictions = []
    for looks_at_wrong_start in (True, False):
        match, scout = Match(BotAI(), [_AWAY, other_start]), Scout(model)
        scout.step(match.show(100, sees_base=looks_at_wrong_start))
        predictions.append(scout.step(match.show(150, unit(7, "NEXUS", other_start))))
    assert predictions[0] == predictions[1]


def test_the_example_bot_reacts(capsys):
    bot = runpy.run_path(Path(__file__).parents[2] / "examples/scouting_bot.py")["ScoutingBot"]()
    shrine = unit(6, "DARKSHRINE", (125, 135), build_progress=0.6)
    Match(bot).show(230, unit(5, "NEXUS", _AWAY), shrine, sees_base=True)
    with ThreadPoolExecutor(1) as thread:  # The browser's event loop may be running in this one.
        thread.submit(asyncio.run, bot.on_step(0)).result()
    assert bot.wants_detection
    assert "get detection" in capsys.readouterr().out
