import sys

import pytest

from tools import environment

THIS_VERSION = "{}.{}".format(*sys.version_info)


def test_the_first_wanted_python_that_exists_is_chosen():
    assert environment.version_of(environment.find_python(["3.999", THIS_VERSION])) == THIS_VERSION


def test_without_a_fitting_python_the_message_says_which_to_install():
    with pytest.raises(SystemExit, match=r"needs Python 3\.998 or 3\.999"):
        environment.find_python(["3.998", "3.999"])


def test_an_environment_of_another_python_is_refused_and_left_alone(tmp_path):
    python, pins = environment.create(tmp_path, {THIS_VERSION: "pins.txt"})
    assert pins == "pins.txt"
    with pytest.raises(SystemExit, match=f"has Python {THIS_VERSION}, but Blender needs 3.999"):
        environment.create(tmp_path, {"3.999": "pins.txt"})
    assert environment.version_of(python) == THIS_VERSION
