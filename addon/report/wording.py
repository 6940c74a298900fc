"""The words for a route's status and slack, as a sentence has them."""

STATUS_WORDS = {
    "complete": "complete",
    "unreachable": "unreachable",
    "off_navmesh": "off the navmesh",
    "no_safe_route": "without a safe way through",
    "out_of_time": "out of time",
}


def slack_words(seconds: float) -> str:
    """Rounding would turn next to no slack into 0.1 s, which a walker does not have."""
    return "under 0.1 s" if seconds < 0.1 else f"{seconds:.1f} s"
