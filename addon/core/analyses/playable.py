"""The playable floor, as a stage of the bake."""

from ..context import BakeContext
from ..navigation.navigation import Navigation
from ..progress import Progress, Work
from ..result import PlayableData
from ..snapshot import BakeWarning
from ..wording import square_metres


def playable(context: BakeContext) -> Work[PlayableData]:
    """The playable floor stage. It warns if that is a guess, or lacks the moves."""
    yield from context.cache.work(Navigation.find_extras, context.navigation)
    found = context.playable
    yield Progress(1.0)
    if found.guess:
        message = (
            "No marker, zone or route is on the floor, so the playable floor is a guess: the "
            f"{square_metres(found.area)} round the most detail. Add a player start where play begins."
        )
        context.warnings.append(BakeWarning("floor_guessed", None, message))
    if context.navigation.lacks_moves:
        message = "The level is too large to search for jumps, drops and leaps. Raise cell_size under [agent]."
        context.warnings.append(BakeWarning("moves_not_searched", None, message))
    return found.data


def entry(found: PlayableData) -> dict[str, object]:
    """The `playable` field of report.json."""
    return {"area": found.area, "guessed": found.guessed}
