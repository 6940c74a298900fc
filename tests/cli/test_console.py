"""Progress, and keeping Blender's chatter off the terminal."""

import io
import os

import pytest

from addon.cli.console import ProgressLine, print_line, silencing_blender


class Terminal(io.StringIO):
    def isatty(self):
        return True


def shown(stream, moments):
    progress = ProgressLine(stream, iter([0, *moments]).__next__)
    for moment in moments:
        progress.show("navmesh", moment / 10)
    progress.close()
    return stream.getvalue()


@pytest.mark.parametrize("stream", [io.StringIO, Terminal])
def test_short_work_shows_no_progress(stream):
    assert shown(stream(), [0.5, 1.5]) == ""


def test_a_log_gets_a_line_every_few_seconds():
    assert shown(io.StringIO(), range(10)) == "navmesh: 20%\nnavmesh: 70%\n"


def test_a_terminal_gets_one_bar_that_is_wiped_at_the_end():
    text = shown(Terminal(), [3, 5])
    assert "[############............]  50% navmesh" in text
    assert "\n" not in text
    assert text.split("\r")[-2].isspace()


@pytest.mark.parametrize(("verbose", "err"), [(False, "ours\n"), (True, "from C\nfrom Python\nours\n")])
def test_chatter_never_reaches_stdout_and_reaches_stderr_only_on_request(capfd, verbose, err):
    with silencing_blender(verbose=verbose) as terminal:
        os.write(1, b"from C\n")
        print("from Python", flush=True)
        print_line("ours", terminal)
    print_line("after")
    assert [text.replace(os.linesep, "\n") for text in capfd.readouterr()] == ["after\n", err]
