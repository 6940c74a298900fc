"""The words and sentences in which the panel and the overlay show results."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ..core.analyses.section import Section, SectionRow
from ..core.result import CROUCH_RANGE, Detection, LeastSeen, Move, RuleResult, Wait
from ..core.senses.shapes import sense_against
from ..core.settings.table import SENSES
from ..core.snapshot import Guess, Hearing, Intake, Sense, Target
from ..core.wording import percent, series, square_metres

_REASON_WORDS = {
    "out_of_shape": "Outside",
    "occluded": "Blocked",
    "too_little_visible": "Glimpsed",
    "silent": "Silent",
    "too_far": "Too far",
    "unreachable": "No path",
    "off_navmesh": "Off navmesh",
    "concealed": "Concealed",
}
# By the state of a ray: an icon and a word.
RAY_WORDS = {
    "clear": ("CHECKMARK", "Clear"),
    "blocked": ("X", "Blocked"),
    "out_of_shape": ("DOT", "Outside"),
    "through_wall": ("DOT", "In a wall"),
    "concealed": ("HIDE_ON", "Concealed"),
}


def reason_word(row: Detection) -> str:
    """A word or two on why a target is detected or not, for a list. `~` marks a marginal result."""
    word = ("Heard" if row.kind == "hearing" else "Seen") if row.detected else _REASON_WORDS[row.reason]
    return f"{word} ~" if row.marginal else word


def pair_name(observer: str, sense: str, target: str) -> str:
    """The text "observer → target", with the sense's name unless it is the main sense of its kind."""
    return f"{observer} → {target}" if sense in SENSES else f"{observer} → {target} ({sense})"


def why_sentences(row: Detection, length: Callable[[float], str]) -> list[str]:
    """A few sentences on why a target is detected or not. `length` formats metres."""
    reasons = {
        "detected": f"{row.observer} {'hears' if row.kind == 'hearing' else 'sees'} {row.target}.",
        "out_of_shape": f"{row.target} is in range, but outside the {row.kind}.",
        "occluded": f"{row.target} is inside the {row.kind}, but {row.blocker or 'something'} is in the way.",
        "too_little_visible": f"Less of {row.target} is in view than the cone's minimum.",
        "silent": f"{row.target} is not running, so makes no sound.",
        "too_far": f"{row.target} is too far away to be heard.",
        "unreachable": f"No walk joins {row.observer} and {row.target}.",
        "off_navmesh": f"{row.observer} or {row.target} is not on the navmesh.",
        "concealed": _concealed_sentence(row),
    }
    figures = [f"{length(row.distance)} straight"]
    if row.path_length is not None:
        figures.append(f"{length(row.path_length)} walked")
    if row.visibility is not None:
        figures.append(f"{percent(row.visibility)} visible")
    marginal = ["Marginal: within 5% of the range, so an engine's path may decide otherwise."] if row.marginal else []
    return [reasons[row.reason], ", ".join(figures) + ".", *marginal]


def range_sentences(sense: Sense, target: Target, length: Callable[[float], str]) -> list[str]:
    """A sentence on the range that a sense has against a target, if its place or its crouch changes that."""
    if isinstance(sense, Hearing):
        usual = sense.range * target.loudness
        metres, where = usual * target.noise, [f"at {target.noise_from}"]
    else:
        usual, metres = sense.range, sense_against(sense, target.stance, target.visibility).range
        where = ["crouched"] * (target.stance == "crouch") + [f"in {target.visibility_from}"] * (target.visibility != 1)
    if metres == usual:
        return []
    done, place = "heard" if isinstance(sense, Hearing) else "seen", " ".join(where)
    extent = f"{done} within {length(metres)}, not {length(usual)}" if metres else f"never {done}"
    return [f"{place[0].upper()}{place[1:]}, it is {extent}."]


def _concealed_sentence(row: Detection) -> str:
    if row.concealed_by == CROUCH_RANGE:
        return f"{row.target} crouches beyond the cone's crouch range."
    if row.kind == "hearing":
        return f"{row.target} would be heard, but {row.concealed_by} makes it too quiet."
    return f"{row.target} would be seen, but {row.concealed_by} conceals it."


def witness_caption(rule: RuleResult) -> str:
    """The label of a rule's witness in the viewport. The name is quoted, since it may say the opposite of the line."""
    return {"holds": "", "fails": "Failed rule: ", "unchecked": "Not checked: "}[rule.outcome] + f'"{rule.name}"'


def move_words(move: Move, length: Callable[[float], str]) -> str:
    """A move and its size, such as "Jump 0.9 m"."""
    return f"{move.kind.capitalize()} {length(move.size)}"


def numbered_moves(moves: Sequence[Move], length: Callable[[float], str]) -> list[str]:
    """A way's moves, each with its place, so that a label in the viewport can be matched to its row in the panel."""
    return [f"{number}. {move_words(move, length)}" for number, move in enumerate(moves, 1)]


def cell_texts(section: Section, row: SectionRow, length: Callable[[float], str]) -> list[str]:
    """A row's cells as text, without its points: the viewport shows those in place."""
    formats: dict[str, Callable[[Any], str]] = {
        "text": str,
        "metres": length,
        "square_metres": square_metres,
        "seconds": "{:.1f} s".format,
    }
    cells = zip(section.columns, row.cells, strict=True)
    return ["" if cell is None else formats[column.unit](cell) for column, cell in cells if column.unit != "point"]


def row_label(section: Section, row: SectionRow, length: Callable[[float], str]) -> str:
    """A row's own label, or else its cells as one line of text."""
    words = (column.word for column in section.columns if column.unit != "point")
    texts = zip(cell_texts(section, row, length), words, strict=True)
    return row.label or ", ".join(f"{text} {word}".rstrip() for text, word in texts if text)


def setting_words(values: Iterable[tuple[str, bool | str]]) -> str:
    """What the settings that settle a guess say of their object or material, as the rest of a sentence."""
    given = dict(values)
    if given.get("role") == "navmesh":
        return "is the navmesh"
    on, off = ([noun for noun in ("sight", "movement") if given.get(f"blocks_{noun}") is way] for way in (True, False))
    if on:
        return f"blocks {' and '.join(on)}" + (f", but not {off[0]}" if off else "")
    return "blocks nothing" if off[1:] else f"does not block {off[0]}" if off else "has no role"


def guess_sentence(guess: Guess) -> str:
    """A guess's convention and what follows from it. For a doubt, what the other way would be."""
    why = guess.why[0].upper() + guess.why[1:]
    if guess.doubt:
        return f"{why}. If overruled, it {setting_words(guess.overrule)}."
    return f"{why}: it {setting_words(guess.confirm)}."


def blocking_words(entry: Intake) -> str:
    """What an object blocks, in a word or two."""
    if entry.blocks_sight:
        return "Blocks both" if entry.blocks_movement else "Sight only"
    return "Movement only" if entry.blocks_movement else "Skipped"


def wait_words(wait: Wait) -> str:
    return f"Wait {wait.seconds:.1f} s" + (f" for {wait.cause}" if wait.cause else "")


def seen_words(way: LeastSeen) -> str:
    """For how long and by whom a least-seen way is detected."""
    names = way.seen_by if len(way.seen_by) <= 2 else (f"{len(way.seen_by)} observers",)
    return f"detected for {way.seconds:.1f} s" + (f" by {series(names)}" if names else "")
