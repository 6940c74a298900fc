"""The ground under walks that are straight seen from above: their lengths, and the points at which they bend."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, batches, lengths
from .beams import ComplexXY, Sides, complex_xy

# Sides are found one by one but measured in blocks: longer ones for few courses, since each call of numpy takes time.
COURSES_AT_ONCE, CROSSINGS_AT_ONCE, FEWEST_STEPS, MOST_STEPS = 4096, 8192, 8, 16
# A length within this share of the straight line's is that, as it would be had the ground not been measured.
LEAST_EXCESS = 1e-6


class Courses(NamedTuple):
    """Walks from `start` to `end` (n, 3), which enter their second triangle by `side` and keep to a unit `heading`.

    One whose side is -1 is a straight line.
    """

    start: Floats
    end: Floats
    heading: ComplexXY
    side: Ints

    def plus(self, other: "Courses") -> "Courses":
        return Courses._make(map(np.concatenate, zip(self, other, strict=True)))


class _Crossings(NamedTuple):
    """The next few `sides` (steps, n) that the courses `own` enter by, and their `profile` (1 + steps, n).

    That has the last point before, and then each crossing, as distance in plan + i × height. The courses `ended` got to
    their end or a wall after so many `steps`, and have the end from there on.
    """

    own: Ints
    sides: Ints
    profile: ComplexXY
    ended: Ints
    steps: Ints


def ground_lengths(sides: Sides, courses: Courses, most: Floats) -> tuple[Floats, Ints]:
    """Each course's length, and the last triangle that it entered, or -1.

    One that is found to be longer than `most` is given up, with a length of infinity. One that meets a wall goes on
    from its last triangle in a straight line.
    """
    chords, ends = lengths(courses.end - courses.start), _profile_ends(courses)
    total, last, going = np.zeros(len(chords)), np.full(len(chords), -1), np.ones(len(chords), bool)
    for own, entered, profile, ended, steps in _crossings(sides, courses, going):
        total[own] = so_far = total[own] + abs(profile[1:] - profile[:-1]).sum(axis=0)
        before = last[own[ended]]
        last[own] = entered[-1]
        last[own[ended]] = np.where(steps > 0, entered[steps - 1, ended], before)
        over = own[so_far + abs(ends[own] - profile[-1]) > most[own]]
        total[over], going[over] = np.inf, False
    # Rounded, since the order of the sum depends on the other courses, and must not decide between equal walks.
    return np.where(total > chords * (1 + LEAST_EXCESS), total.round(9), chords), last // 3


def polylines(sides: Sides, walk: Ints, courses: Courses, backward: Mask) -> dict[int, Floats]:
    """By its number, the points of each `walk`, with one wherever the ground bends.

    A walk's courses are in order. It follows those that are `backward` from their end to their start.
    """
    numbers, firsts = np.unique(walk, return_index=True)
    ends = np.where(backward[:, None], [courses.end, courses.start], [courses.start, courses.end])
    found = [
        (firsts, np.full(len(firsts), -np.inf), ends[0, firsts]),
        (np.arange(len(walk)), np.full(len(walk), np.inf), ends[1]),
    ]
    for block in _crossings(sides, courses, np.ones(len(walk), bool)):
        bends = sides.mesh.is_crease[block.sides]
        bends[:, block.ended] &= np.arange(len(bends))[:, None] < block.steps
        own, profile = block.own[bends.nonzero()[1]], block.profile[1:][bends]
        distance = profile.real
        xy: ComplexXY = complex_xy(courses.start.take(own, 0)) + courses.heading[own] * distance
        found.append(
            (own, np.where(backward[own], -distance, distance), np.column_stack([xy.real, xy.imag, profile.imag]))
        )
    course, order, points = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((order, course, walk[course]))
    points, cuts = points[order], [*np.searchsorted(walk[course[order]], numbers).tolist(), len(points)]
    return {number: points[first:end] for number, (first, end) in zip(numbers.tolist(), pairwise(cuts), strict=True)}


def _profile_ends(courses: Courses) -> ComplexXY:
    ends = np.empty(len(courses.end), complex)
    ends.real, ends.imag = abs(complex_xy(courses.end) - complex_xy(courses.start)), courses.end[:, 2]
    return ends


def _crossings(sides: Sides, courses: Courses, going: Mask) -> Iterator[_Crossings]:
    """The sides that the courses cross, in order, for as long as each is still `going`."""
    origins, backs, ends = complex_xy(courses.start), np.conj(courses.heading), _profile_ends(courses)
    exits, (every,) = sides.exits.ravel(), (courses.side >= 0).nonzero()
    for some in batches(len(every), COURSES_AT_ONCE):
        own = every[some]
        side, at = courses.side[own], 1j * courses.start[own, 2]
        while len(own):
            origin, back, end = origins[own], backs[own], ends[own]
            entered = np.empty((min(max(CROSSINGS_AT_ONCE // len(own), FEWEST_STEPS), MOST_STEPS), len(own)), np.intp)
            for row in entered:
                row[:] = side
                side = exits[side + side + (((sides.apex[side] - origin) * back).imag < 0)]
            profile = _profile(sides, entered, origin, back, at)
            past = (profile.real[1:] >= end.real.copy()) | (entered < 0)
            over = past.any(axis=0)
            (ended,) = over.nonzero()
            steps = past.take(ended, 1).argmax(axis=0)
            profile[:, ended] = np.where(np.arange(len(profile))[:, None] > steps, end[ended], profile.take(ended, 1))
            yield _Crossings(own, entered, profile, ended, steps)
            (on,) = (going[own] & ~over).nonzero()
            own, side, at = own[on], side[on], profile[-1][on]


def _profile(sides: Sides, entered: Ints, origin: ComplexXY, back: ComplexXY, first: ComplexXY) -> ComplexXY:
    """After `first`, where each line crosses each side. Most time on rolling ground goes here, so it works in place."""
    start, along, height = sides.start[entered], sides.along[entered], sides.height[entered]
    start -= origin
    start *= back
    along *= back
    share = start.imag / (1e-300 + abs(along.imag))
    share.clip(0, 1, out=share)
    profile = np.empty((len(entered) + 1, len(first)), complex)
    profile[0] = first
    np.add(start.real, share * along.real, out=profile.real[1:])
    np.add(height.real, share * height.imag, out=profile.imag[1:])
    return profile
