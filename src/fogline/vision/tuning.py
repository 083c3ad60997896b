"""The estimate's free settings."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fogline.vision.arrays import Record


class Tuning(NamedTuple):
    ground_pace: float = 0.985
    air_pace: float = 1.0
    crowd_drag: float = 0.0278
    ground_ramp: float = 1.08
    air_ramp: float = 1.3
    crowding: float = 0.22
    formation: float = 0.3
    order_lead: float = 0.0
    target_size: float = 2.21
    forgetting_frames: float = 20.0
    building_pace: float = 0.733
    wall_pace: float = 0.5
    least_range: float = 1.67
    notice_reach: float = 3.6
    range_slack: float = 0.5
    charge_pace: float = 1.0
    idle_charge_pace: float = 0.1
    contact_reach: float = 1.8
    contact_pace: float = 0.8
    walk_variance: float = 0.3
    crowd_variance: float = 0.111
    air_variance: float = 0.0111
    idle_variance: float = 0.1
    move_variance: float = 0.18
    fight_variance: float = 0.0833
    wall_variance: float = 0.5
    memory: float = 0.991
    idle_memory: float = 0.99
    focus: float = 0.5
    screen_trust: float = 18.0
    screen_variance: float = 13.9
    centre_trust: float = 6.0
    single_variance: float = 0.0617
    group_variance: float = 2.0
    refusal_variance: float = 5.4
    company: float = 0.5
    company_reach: float = 1.85
    company_variance: float = 3.0
    short_walk: float = 10.0
    largest_party: float = 2.0
    corner_reach: float = 2.0
    free_toll: float = 1.3
    least_saving: float = 6.0
    cliff_step: float = 1.4
    cliff_toll: float = 12.0
    greed: float = 2.0
    slack: float = 0.7
    untrodden_toll: float = 2.0
    tread_weight: float = 1.0
    edge: float = 0.5
    fog_lag: float = 3.0
    base_spread: float = 0.176
    eye_spread: float = 1.02
    subject_spread: float = 0.3
    unreliability: float = 0.0085
    cliff_height: float = 1.2
    cliff_blur: float = 0.519
    uphill_chance: float = 0.2
    ridge_chance: float = 0.588
    corroboration: float = 1.47
    least_chance: float = 0.5


@lru_cache(maxsize=4)
def as_record(tuning: Tuning) -> Record:
    """The form that kernels take."""
    return np.array([tuple(tuning)], [(name, np.float64) for name in Tuning._fields])[0]
