"""A route's status, as the summary and the baseline put it in a sentence."""

STATUS_WORDS = {
    "complete": "complete",
    "unreachable": "unreachable",
    "off_navmesh": "off the navmesh",
    "no_safe_route": "without a safe way through",
}
