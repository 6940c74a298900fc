"""The sample levels that ship with Sightline. They are CC0, and carry their own settings."""

from pathlib import Path


def demo_path() -> Path:
    """A two-storey compound with patrols, rules and routes."""
    return Path(__file__).with_name("demo.blend")
