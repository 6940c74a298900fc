"""`python -m sightline`."""

from .cli import run

run()
