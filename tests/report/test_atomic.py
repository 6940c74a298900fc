"""Whatever stops a write, the folder keeps the earlier files."""

import stat
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from addon.core.errors import SightlineError
from addon.report.atomic import check_writable, replace_files
from support import ROOT

EARLIER = {"a.txt": b"old a", "b.txt": b"old b"}
windows_only = pytest.mark.skipif(sys.platform != "win32", reason="only Windows refuses to replace such a file")


@pytest.fixture
def folder(tmp_path):
    replace_files(tmp_path / "out", EARLIER)
    return tmp_path / "out"


def content(folder):
    return {path.name: path.read_bytes() if path.is_file() else None for path in folder.iterdir()}


def write_in_another_process(folder, script):
    prelude = (
        "import os, sys, pathlib\nfrom addon.report.atomic import replace_files\nout = pathlib.Path(sys.argv[1])\n"
    )
    command = [sys.executable, "-c", prelude + script, folder]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=60)


def test_files_are_replaced_and_the_users_own_are_left_alone(folder):
    (folder / "notes.md").write_bytes(b"mine")
    replace_files(folder, {"a.txt": iter([b"new", b" a"]), "c.txt": b"c"}, obsolete=["a.txt", "b.txt"])
    assert content(folder) == {"a.txt": b"new a", "c.txt": b"c", "notes.md": b"mine"}


def test_ctrl_c_in_the_last_file_changes_none(folder):
    def interrupted():
        yield b"half"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        replace_files(folder, {"a.txt": b"new a", "b.txt": interrupted()})
    assert content(folder) == EARLIER


def test_a_file_that_cannot_be_replaced_undoes_those_before_it(folder):
    (folder / "z.txt").mkdir()
    with pytest.raises(SightlineError, match=r"z\.txt"):
        replace_files(folder, {"a.txt": b"new a", "new.txt": b"new", "z.txt": b"z"}, obsolete=["b.txt"])
    assert content(folder) == {**EARLIER, "z.txt": None}


def test_an_obsolete_file_that_cannot_be_removed_changes_none(folder):
    (folder / "z.txt").mkdir()
    with pytest.raises(SightlineError):
        replace_files(folder, {"a.txt": b"new a"}, obsolete=["b.txt", "z.txt"])
    assert content(folder) == {**EARLIER, "z.txt": None}


@windows_only
@pytest.mark.parametrize("held", ["a.txt", "b.txt", "old.png"])
def test_a_file_held_open_changes_none_leaves_nothing_behind_and_is_named(folder, held):
    (folder / "old.png").write_bytes(b"old")
    before, files = content(folder), {"a.txt": b"new a", "new.txt": b"new", "b.txt": b"new b"}
    with (folder / held).open("rb"), pytest.raises(SightlineError, match=f"{held}: another program has it open"):
        replace_files(folder, files, obsolete=["old.png"])
    assert content(folder) == before
    replace_files(folder, files, obsolete=["old.png"])
    assert content(folder) == files


@windows_only
def test_a_read_only_file_changes_none_and_leaves_nothing_behind(folder):
    (folder / "b.txt").chmod(stat.S_IREAD)
    with pytest.raises(SightlineError, match=r"b\.txt: it is read-only"):
        replace_files(folder, {"a.txt": b"new a", "b.txt": b"new b"})
    assert content(folder) == EARLIER


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot limit the size of a process's files")
def test_running_out_of_room_changes_none_and_names_the_folder(folder):
    done = write_in_another_process(
        folder,
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))\n"
        "replace_files(out, {'a.txt': b'new a', 'b.txt': bytes(5000)})",
    )
    assert f"SightlineError: Cannot write to {folder}: File too large" in done.stderr
    assert content(folder) == EARLIER


def test_a_kill_changes_none_and_the_next_write_clears_up(folder):
    done = write_in_another_process(
        folder, "replace_files(out, {'a.txt': b'new a', 'b.txt': (os.kill(os.getpid(), 9) for _ in [0])})"
    )
    assert done.returncode == (9 if sys.platform == "win32" else -9)
    assert {name: (folder / name).read_bytes() for name in EARLIER} == EARLIER
    assert content(folder) != EARLIER
    replace_files(folder, EARLIER)
    assert content(folder) == EARLIER


def test_a_second_writer_waits_for_the_first(folder):
    second = threading.Thread(target=replace_files, args=(folder, {"a.txt": b"2", "b.txt": b"2"}))

    def overtaken():
        second.start()
        second.join(0.2)
        yield b"1"

    replace_files(folder, {"a.txt": b"1", "b.txt": overtaken()})
    second.join()
    assert content(folder) == {"a.txt": b"2", "b.txt": b"2"}


def test_a_folder_under_a_file_is_refused_and_a_new_one_is_not_made_yet(folder):
    with pytest.raises(SightlineError, match=r"a\.txt is not a folder"):
        check_writable(folder / "a.txt" / "report")
    check_writable(folder / "new" / "report")
    assert not Path(folder, "new").exists()
