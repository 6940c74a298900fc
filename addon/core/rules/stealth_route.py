"""The rule `stealth_route`."""

from ..arrays import Vec3
from ..context import BakeContext
from ..progress import Work
from ..result import RuleResult
from ..routes import planner
from ..snapshot import Rule
from ..wording import listed
from .ends import Ends


def check_stealth_route(rule: Rule, ends: Ends, context: BakeContext) -> Work[RuleResult]:
    """Checks that each stealth route that the rule names can be walked undetected."""
    routes = [route for route in (yield from context.need(planner.routes)) if route.name in ends.routes]
    failed = next((route for route in routes if route.status != "complete"), None)
    if not failed:
        seconds = max(route.seconds or 0.0 for route in routes)
        message = f"{listed([route.name for route in routes])} can be walked undetected in {seconds:.1f} s."
        return RuleResult(rule.name, rule.expect, True, message)
    witness: tuple[Vec3, Vec3] = (failed.gap.start, failed.gap.end) if failed.gap else (failed.start, failed.end)
    guards = [observer for observer in context.snapshot.frames[-1].observers if observer.name == failed.stopped_by]
    if guards and failed.furthest_safe:
        witness = guards[0].eye, failed.furthest_safe
    message, objects = f'Route "{failed.name}": {failed.message}', tuple(guard.name for guard in guards)
    return RuleResult(rule.name, rule.expect, False, message, witness, objects=objects)
