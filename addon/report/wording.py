"""The words for each route status, as the summary and the baseline's messages put it in a sentence."""

STATUS_WORDS = {
    "complete": "complete",
    "unreachable": "unreachable",
    "off_navmesh": "off the navmesh",
    "no_safe_route": "without a safe way through",
    "out_of_time": "out of time",
}
