"""The settings of a patrol and of its points. They shape keyframes, so the config file has none of them."""

from .setting import Setting
from .table import table_of

WALK = table_of(
    Setting("speed", "number", "Speed", "How fast it walks", 1.4, "m/s", low=0.01, high=100),
    Setting("back_and_forth", "switch", "Back and Forth", "Come back by way of every point", False),
    Setting("straight", "switch", "Straight Lines", "Go straight from point to point, whatever is in the way", False),
)  # fmt: skip
SWEEP = table_of(
    Setting("angle", "number", "Angle", "How far it turns, from one end to the other", 90.0, "°", low=1, high=360),
    Setting("seconds", "number", "Time", "How long it takes from one end to the other", 4.0, "s", low=0.1, high=3600),
    Setting("pause", "number", "Pause", "How long it rests at each end", 1.0, "s", high=3600),
)
PATROL = table_of(
    Setting("kind", "word", "Kind", "Whether it walks or turns on the spot", "none", choices=("none", "walk", "sweep")),
    *WALK.values(),
    *SWEEP.values(),
)
POINT = table_of(
    Setting("wait", "number", "Wait", "How long it stands here", 1.0, "s", high=3600),
    Setting(
        "use_facing", "switch", "Facing", "Face along this point's +Y while waiting. Off: the way it walks", False
    ),
)  # fmt: skip
