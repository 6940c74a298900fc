"""The bake itself: numpy and the standard library only. Private."""
