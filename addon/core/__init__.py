"""The bake, from a snapshot to a result, in numpy and the standard library only. Not part of the public API."""
