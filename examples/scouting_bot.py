"""A python-sc2 bot that scouts with one probe and reacts to what Fogline makes of it.

It needs StarCraft II and `pip install ".[burnysc2]"`. Run it with the name of an installed map.
"""

import sys

from sc2 import maps
from sc2.bot_ai import BotAI
from sc2.data import Difficulty, Race
from sc2.main import run_game
from sc2.player import Bot, Computer

from fogline.live.python_sc2 import Scout

CLOAKED = ("DarkTemplar", "BansheeCloak", "LurkerMP")


class ScoutingBot(BotAI):
    def __init__(self) -> None:
        self.scout = Scout()
        self.opening: str | None = None
        self.threats: set[str] = set()
        self.wants_detection = False

    async def on_start(self) -> None:
        self.workers.first.move(self.enemy_start_locations[0])

    async def on_step(self, iteration: int) -> None:
        prediction = self.scout.step(self)
        self.wants_detection = any(prediction.forecast.get(piece, 0) > 0.25 for piece in CLOAKED)
        if prediction.opening != self.opening:
            self.opening = prediction.opening
            print(self.time_formatted, self.opening or "too early to tell", self.scout.reasons())
        if not self.threats.issuperset(prediction.threats):
            self.threats.update(prediction.threats)
            print(self.time_formatted, *self.scout.warnings(), sep="\n")


if __name__ == "__main__":
    players = [Bot(Race.Protoss, ScoutingBot()), Computer(Race.Random, Difficulty.Hard)]
    run_game(maps.get(sys.argv[1]), players, realtime=False)
