"""`python -m fogline`."""

from fogline.cli import run

run()
