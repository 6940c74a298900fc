"""Whether runners are heard in later frames, in which doors and lifts may have changed the floor."""

import numpy as np

from ..arrays import Floats, Ints, Mask, along, batches, distinct_rows, groups, interpolated
from ..navigation.moving.floor_frames import FloorFrames
from ..navigation.navigator import Navigator
from ..navigation.search import walks_within
from ..progress import Progress, Work
from ..snapshot import Hearing
from .hearing import hears, may_hear

# Among this many movers, nearly every frame has a floor of its own. It is then quicker to follow each walk.
CROWD = 3
WALKS_AT_ONCE = 16


def hears_in_frames(
    sense: Hearing, ears: Floats, runners: Floats, loudness: Floats, frames: Ints, floors: FloorFrames, stance: str
) -> Work[Mask]:
    """As `hears`, with each pair on the floor of its frame."""
    if sense.mode == "straight" or not floors.changes:
        return hears(sense, ears, runners, loudness, floors.first.of_stance(stance))
    heard, limits = np.zeros(len(frames), bool), sense.range * loudness
    left = np.flatnonzero(may_hear(runners - ears, limits, floors.first.standing))
    near = floors.movers_near(frames[left], ears[left], limits[left])
    near &= floors.movers_near(frames[left], runners[left], limits[left])
    # A door can only lengthen a walk, so the floor without it settles most pairs, and no navmesh is baked for those.
    plain = np.flatnonzero(floors.only_obstacles_moved(frames[left], near))
    if len(own := left[plain]):
        bare = floors.bare.of_stance(stance)
        settled = ~hears(sense, ears[own], runners[own], loudness[own] + 2 * bare.snapper.reach / sense.range, bare)
        crowded = ~settled & (near[plain].sum(axis=1) >= CROWD)
        own = own[crowded]
        settled[crowded] = heard[own] = _open_walks(ears[own], runners[own], limits[own], frames[own], floors, bare)
        left, near = np.delete(left, plain[settled]), np.delete(near, plain[settled], axis=0)
    for navigation, alike in floors.each(floors.places(frames[left], near)):
        own = left[alike]
        heard[own] = hears(sense, ears[own], runners[own], loudness[own], navigation.of_stance(stance))
        yield Progress(1.0)
    return heard


def _open_walks(
    ears: Floats, runners: Floats, limits: Floats, frames: Ints, floors: FloorFrames, bare: Navigator
) -> Mask:
    """True where the shortest walk on the `bare` floor is within its limit, and no mover is on it in its frame."""
    pairs, pair = distinct_rows(np.column_stack([ears, runners]))
    starts, ends, agent = bare.snap(pairs[:, :3]), bare.snap(pairs[:, 3:]), bare.agent
    on, found = np.flatnonzero((starts.triangles >= 0) & (ends.triangles >= 0)), np.zeros(len(frames), bool)
    cases, points, owners = groups(pair), [np.zeros((0, 3))], [np.zeros(0, np.intp)]
    for some in (on[own] for own in batches(len(on), WALKS_AT_ONCE)):
        cutoffs = np.array([limits[cases[index]].max() for index in some])
        for at, walks in enumerate(walks_within(bare.graph, starts.select(some), cutoffs, ends.select(some))):
            for walk in np.flatnonzero(walks.goals == at).tolist():
                own, polyline = cases[some[at]], walks.polyline(walk)
                own, bends = own[walks.lengths[walk] <= limits[own]], along(polyline)
                steps = np.linspace(0, bends[-1], int(bends[-1] / agent.cell_size) + 2)
                feet = interpolated(steps, bends, polyline)
                points.append(np.tile(feet, (len(own), 1)))
                owners.append(own.repeat(len(steps)))
                found[own] = True
    feet, owner = np.concatenate(points), np.concatenate(owners)
    for mover in floors.movers:
        found[owner[mover.in_box(feet, frames[owner], agent.height, agent.radius + agent.cell_size)]] = False
    return found
