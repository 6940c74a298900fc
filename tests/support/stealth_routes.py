"""Two stealth routes with every figure of difficulty, for testing how those are shown."""

from addon.core.result import Approach, LeastSeen, RouteResult, TightSpot, Wait

START, DOOR, END = (-8.0, 0.0, 0.0), (-1.0, 0.0, 0.0), (8.0, 0.0, 0.0)
SNEAK = RouteResult(
    "Sneak",
    "complete",
    START,
    END,
    length=16.0,
    seconds=8.0,
    corners=(START, DOOR, END),
    schedule=((0.0, *START), (2.0, *DOOR), (5.0, *DOOR), (8.0, *END)),
    waits=(Wait(DOOR, 2.0, 3.0, "Door"),),
    slack=1.234567,
    tightest=TightSpot(DOOR, 5.0, "Door"),
    nearest_guard=Approach("Guard", 3.0, END, (8.0, 3.0, 0.0), 8.0),
    start_share=0.4,
)
BRAVE = RouteResult(
    "Brave",
    "no_safe_route",
    START,
    END,
    least_seen=LeastSeen(1.5, ("Guard",), (START, END), ((DOOR, END),), ((0.0, *START), (5.0, *END))),
)
