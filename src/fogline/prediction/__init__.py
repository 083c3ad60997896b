"""The predictor under fog: what the enemy is doing and what comes next, from what was scouted."""
