"""What both version 0.1.0 and today's code are asked, in the names that its manual shows."""

import fogline
from fogline.live import LivePredictor, Seen

OWN_NAME = "Zoë's build"


def replay_answers(folder):
    return _probabilities(folder, "replays/unscouted.SC2Replay", at=["1:00", "3:00"])


def table_answers(folder):
    return _probabilities(folder, "builds.csv", at=["2:30"])


def _probabilities(folder, file, at):
    found = fogline.predict(folder / file, at=at, model=folder / "predictor.zip")
    return found.probabilities.select("observer", "seconds", "strategy", "probability")


def live_answers(folder):
    """A Protoss scouts a Protoss three times. The model was trained on that match-up."""
    predictor = LivePredictor(
        "Protoss", "Protoss", start=(30, 30), enemy_start=(130, 130), model=folder / "predictor.zip"
    )
    own = {"Nexus": 1, "Probe": 20, "Gateway": 1}
    moments = {
        70.0: [Seen(tag=1, piece="Gateway", x=126, y=128, progress=0.5)],
        150.0: [],
        215.0: [Seen(tag=7, piece="DarkShrine", x=125, y=135, progress=0.2)],
    }
    predictions = [
        predictor.update(seconds, own=own, enemies=enemies, spots=[0, 1] if enemies else [])
        for seconds, enemies in moments.items()
    ]
    return [[each.openings, each.unseen_tech, each.expected_counts] for each in predictions]
