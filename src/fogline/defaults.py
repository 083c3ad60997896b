"""Defaults that the command line shows. This module imports nothing, so help is instant."""

WORKSPACE = "fogline-workspace"
HORIZON = "4:30"
SEED = 0
