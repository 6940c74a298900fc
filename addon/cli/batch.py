"""Bakes several levels, each in its own process and into its own folder, so that one crash stops no other."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from pathlib import Path

from ..api import SightlineError
from ..report.atomic import replace_files
from ..report.baseline.reader import parse_report
from ..report.formats import junit
from ..report.formats.html.batch_index import Outcome, link_to_index, write_index
from .arguments import Arguments
from .console import print_line
from .levels import folder_names
from .status import COULD_NOT_BAKE, FAILED, NOTE_PREFIX, PASSED, cause_of

_POLL_SECONDS = 0.05
_GRACE_SECONDS = 5
_ERROR_PREFIX = "sightline: error: "


class _LevelProcess:
    """The bake of one level, in a process of its own."""

    def __init__(self, level: Path, name: str, arguments: Arguments) -> None:
        self.name = name
        self._level = level
        self._arguments = arguments
        self._baseline = _baseline_of(name, arguments)
        self.notes: list[str] = []

    def start(self) -> None:
        arguments = self._arguments
        baseline = [f"--baseline={self._baseline}"] if self._baseline else []
        flags = [f"--out={arguments.out / self.name}", *baseline, *arguments.shared_flags()]
        level = str(self._level) if self._level.is_absolute() else f"{os.curdir}{os.sep}{self._level}"
        self._earlier_report = _identity(arguments.out / self.name / "report.json")
        # A file, not a pipe, which would fill up and stall a process that nobody reads from yet.
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        command, environment = _launcher(in_blender=arguments.in_blender)
        self.process = subprocess.Popen(
            [*command, "bake", level, *flags],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=self._log,
        )

    def stop(self) -> None:
        self.process.terminate()
        try:
            self.process.wait(_GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()
        self._log.close()

    def outcome(self) -> Outcome:
        """How the finished process ended, from its exit code, its report and its stderr. Makes junit.xml agree."""
        with self._log as log:
            log.seek(0)
            messages = log.read().decode(errors="replace")
        self.notes = [line for line in messages.splitlines() if line.startswith(NOTE_PREFIX)]
        if self._arguments.verbose:
            print_line(messages.rstrip(), sys.stderr)
        code, folder = self.process.returncode, self._arguments.out / self.name
        report = folder / "report.json"
        if code in (PASSED, FAILED) and report.is_file():
            document = parse_report(report.read_bytes())
            # Blender and Python also exit 1 when they cannot start the command, leaving an earlier report.
            if document["passed"] == (code == PASSED) and _identity(report) != self._earlier_report:
                if document["level"] != self.name:
                    replace_files(folder, {junit.FILE_NAME: junit.render_junit(document, self.name)})
                link_to_index(folder, document["level"])
                is_new = self._arguments.baseline is not None and self._baseline is None
                return Outcome.baked(self.name, document, lacks_baseline=is_new)
        _, found, cause = messages.rpartition(_ERROR_PREFIX)
        crash = f"The process that baked {self._level.name} stopped with code {code}. Run it alone with --verbose."
        cause = cause.strip() if found else crash
        _write_error(folder, cause)
        return Outcome.broken(self.name, cause)


def bake_batch(levels: Sequence[Path], arguments: Arguments) -> int:
    """Bakes every level, writes the index page and returns the worst exit code."""
    names = folder_names(levels)
    outcomes: list[Outcome] = []
    try:
        _check_baselines(levels, names, arguments)
        jobs = [_LevelProcess(level, name, arguments) for level, name in zip(levels, names, strict=True)]
        with closing(_as_finished(jobs, arguments.jobs or 1)) as finished:
            for job in finished:
                outcomes.append(job.outcome())
                _announce(outcomes[-1], f"[{len(outcomes)}/{len(jobs)}]")
    except (Exception, KeyboardInterrupt) as error:
        for name in set(names) - {outcome.name for outcome in outcomes}:
            _write_error(arguments.out / name, cause_of(error))
        raise
    for note in dict.fromkeys(note for job in jobs for note in job.notes):
        print_line(note, sys.stderr)
    print_line(f"{write_index(outcomes, arguments.out)} Index: {arguments.out / 'index.html'}")
    codes = {"passed": PASSED, "unchecked": PASSED, "failed": FAILED, "broken": COULD_NOT_BAKE}
    return max(codes[outcome.state] for outcome in outcomes)


def _write_error(folder: Path, cause: str) -> None:
    # The exit code is 2 already, and a folder that cannot be written to must not hide the first cause.
    with suppress(SightlineError):
        junit.write_error(folder, folder.name, cause)


def _identity(file: Path) -> tuple[int, int] | None:
    """What tells a file from the one that replaces it; None if there is none."""
    with suppress(OSError):
        found = file.stat()
        return found.st_ino, found.st_mtime_ns
    return None


def _check_baselines(levels: Sequence[Path], names: Sequence[str], arguments: Arguments) -> None:
    """Refuses a --baseline folder that would leave the levels uncompared by mistake."""
    if arguments.baseline and not any(_baseline_of(name, arguments) for name in names):
        raise SightlineError(
            f"With several levels, --baseline is the --out folder of an earlier run, but {arguments.baseline} "
            f"holds no report of any of them, such as {Path(names[0], 'report.json')}."
        )
    for level, name in zip(levels, names, strict=True):
        (plain,) = folder_names([level])
        if plain not in names and not _baseline_of(name, arguments) and (earlier := _baseline_of(plain, arguments)):
            raise SightlineError(
                f'Several levels are now called "{plain}", so it is not clear whose baseline {earlier.parent} is. '
                f'Rename that folder after its level\'s new one, such as "{name}".'
            )


def _as_finished(jobs: Sequence[_LevelProcess], at_once: int) -> Generator[_LevelProcess, None, None]:
    """Runs the jobs, `at_once` at a time, and yields each as it ends. Closing it stops those still running."""
    waiting = list(reversed(jobs))
    running: list[_LevelProcess] = []
    try:
        while waiting or running:
            while waiting and len(running) < at_once:
                waiting[-1].start()
                running.append(waiting.pop())
            time.sleep(_POLL_SECONDS)
            for job in [job for job in running if job.process.poll() is not None]:
                running.remove(job)
                yield job
    finally:
        for job in running:
            job.stop()


def _announce(outcome: Outcome, counter: str) -> None:
    lines = [f"{counter} {outcome.name}: {outcome.headline}", *(f"  {detail}" for detail in outcome.details)]
    print_line("\n".join(lines), sys.stderr if outcome.state == "broken" else sys.stdout)


def _baseline_of(name: str, arguments: Arguments) -> Path | None:
    """The report.json in the --baseline folder for the level called `name`, if there is one."""
    path = arguments.baseline / name / "report.json" if arguments.baseline else None
    return path if path and path.exists() else None


def _launcher(*, in_blender: bool) -> tuple[list[str], dict[str, str]]:
    """The command line and environment that start this same Sightline in a new process."""
    environment = {**os.environ, "PYTHONIOENCODING": "utf-8"}
    if in_blender:
        import bpy

        return [str(bpy.app.binary_path), "--background", "--command", "sightline"], environment
    package = __name__.removesuffix(".cli.batch")
    return [sys.executable, "-P", "-m", package], {**environment, "PYTHONPATH": os.pathsep.join(sys.path)}
