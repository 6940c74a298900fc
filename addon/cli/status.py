"""Exit codes. A higher one is worse."""

PASSED = 0
FAILED = 1
COULD_NOT_BAKE = 2
