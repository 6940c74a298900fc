"""Small pieces of English that several files share."""

STATUS_WORDS = {
    "complete": "complete",
    "unreachable": "unreachable",
    "off_navmesh": "off the navmesh",
    "no_safe_route": "without a safe way through",
}


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def square_metres(area: float) -> str:
    return f"{area:,.1f} m²" if 0 < area < 10 else f"{area:,.0f} m²"
