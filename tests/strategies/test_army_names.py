"""An army is named by units that its players made."""

import numpy as np

from fogline.explain.names.armies import army_name
from fogline.features.conditions import Condition, Question
from fogline.features.steps import Builds


def test_a_rule_may_speak_of_a_unit_that_nobody_made():
    members = Builds((), np.empty((3, 0)), np.full(3, 700.0), {"Thor": np.ones(3, np.float32)})
    mech = Condition(Question(units=("HellionTank", "Thor"), over=0.3))
    assert army_name((mech,), members, []) == "Thors"
