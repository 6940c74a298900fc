"""The sight and hearing stages: every sense against every target, in the first baked frame."""

from ..context import BakeContext
from ..marker_warnings import marker_warnings
from ..progress import Work
from ..result import SenseResult
from ..senses.detector import HearingDetector, SightDetector
from .level_warnings import level_warnings


def sight(context: BakeContext) -> Work[list[SenseResult]]:
    """The sight stage: a result for each cone and strip."""
    detector = context.cache.call(SightDetector)
    return detector.results(context.snapshot.frames[0], context.collisions.first)


def hearing(context: BakeContext) -> Work[list[SenseResult]]:
    """The hearing stage: a result for each hearing sense. It also adds the warnings about the level and its markers."""
    detector = context.cache.call(HearingDetector)
    heard = yield from detector.results(context.snapshot.observers, context.hearing_targets)
    context.warnings += [*level_warnings(context), *marker_warnings(context)]
    return heard
