"""The entry point of `python -m sightline`."""

from .cli import run

run()
