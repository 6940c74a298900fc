"""Parameters of slow tests, of which the oldest and newest Blender run only one."""

import pytest


def first_everywhere(values):
    first, *rest = values
    return [first, *(pytest.param(value, marks=pytest.mark.one_blender) for value in rest)]
