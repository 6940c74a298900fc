"""The export for an engine: a snapshot in, a .glb and its config file out. It changes nothing in the scene."""
