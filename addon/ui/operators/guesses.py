"""Confirming or overruling a guess, and selecting what it is about."""

import json
from typing import TYPE_CHECKING, Any

import bpy
from bpy import props

from ...core.errors import SightlineError
from ...core.snapshot import Guess
from ...core.wording import plural
from ...scene.properties.overrides import is_editable
from .. import presets
from ..live import scheduler
from ..wording import setting_words
from .base import Operator, object_mode

if TYPE_CHECKING:
    from ..live.guesses import GuessList, GuessRow

_KINDS = [("object", "Object", ""), ("material", "Material", "")]
_FRESH: Any = {"SKIP_SAVE"}


class _AboutGuess(Operator):
    kind: props.EnumProperty(name="Kind", items=_KINDS, options=_FRESH)
    name: props.StringProperty(name="Name", description="Of the object or material", options=_FRESH)
    convention: props.StringProperty(name="Convention", description="Empty: any that fits it", options=_FRESH)

    def guesses(self, context: Any) -> "GuessList":
        """The list as the panel shows it. A script gets that of a fresh read."""
        session = scheduler.session_of(context.scene)
        if bpy.app.background or not self.options.is_invoke:
            session.now(context.scene)
        return session.display.listing.guesses

    def rows(self, context: Any) -> "list[GuessRow]":
        if not (rows := self.guesses(context).named(self.name, self.kind, self.convention)):
            raise SightlineError(f'The last bake has no guess about the {self.kind} "{self.name}".')
        return list(rows)


class SIGHTLINE_OT_settle_guess(_AboutGuess):
    """Store the settings that confirm or overrule a guess"""

    bl_idname, bl_label, bl_options = "sightline.settle_guess", "Settle Guess", {"UNDO"}
    overrule: props.BoolProperty(name="Overrule", description="Count it the other way", options=_FRESH)

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        session = scheduler.existing_session(context.scene)
        guesses = session and session.display.listing.guesses
        if not (rows := guesses and guesses.named(properties.name, properties.kind, properties.convention)):
            return str(cls.__doc__)
        guess = rows[0].guess
        verb, values = ("Overrule", guess.overrule) if properties.overrule else ("Confirm", guess.confirm)
        return f'{verb}: store on the {guess.kind} "{guess.name}" that it {setting_words(values)}'

    def run(self, context: Any) -> str:
        guesses = [row.guess for row in self.rows(context)]
        # A linked one may have the same name as one of this file.
        guesses = [guess for guess in guesses if not guess.library] or guesses
        if not (holder := _editable(guesses[0])):
            raise SightlineError(_how_to_configure(guesses[0], self.overrule))
        values = {name: value for guess in guesses for name, value in _settings(guess, self.overrule)}
        presets.fill(holder.sightline, values)
        return f'"{self.name}" {setting_words(values.items())}'


class SIGHTLINE_OT_confirm_guesses(_AboutGuess):
    """Confirm every guess of this convention, including those that are not listed"""

    bl_idname, bl_label, bl_options = "sightline.confirm_guesses", "Confirm All", {"UNDO", "INTERNAL"}

    def run(self, context: Any) -> str:
        guesses = [row.guess for row in self.guesses(context).by_convention.get(self.convention, ())]
        held = [(holder, guess) for guess in guesses if (holder := _editable(guess))]
        if guesses and not held:
            raise SightlineError(_how_to_configure(guesses[0], overrule=False))
        for holder, guess in held:
            presets.fill(holder.sightline, dict(guess.confirm))
        left = len(guesses) - len(held)
        return f"Confirmed {len(held):,}" + (f". Linked, and left for the config file: {left:,}" if left else "")


class SIGHTLINE_OT_select_guess(_AboutGuess):
    bl_idname, bl_label, bl_options = "sightline.select_guess", "Select", {"UNDO", "INTERNAL"}
    needs = (object_mode,)

    @classmethod
    def description(cls, _context: Any, properties: Any) -> str:
        return f'Select {"the objects with the material " * (properties.kind == "material")}"{properties.name}"'

    def run(self, context: Any) -> str | None:
        names = {name for row in self.rows(context) for name in row.objects}
        # The intake adds its library to the name of a linked object, if another has the same.
        found = [
            each
            for each in context.view_layer.objects
            if each.name in names or (each.library and f"{each.name} ({each.library.name})" in names)
        ]
        if not (shown := [each for each in found if each.visible_get() and not each.hide_select]):
            raise SightlineError(f'"{min(names)}" is hidden or unselectable. Find it in the Outliner.')
        for other in context.selected_objects:
            other.select_set(False)
        for each in shown:
            each.select_set(True)
        context.view_layer.objects.active = shown[0]
        return f"Left out {plural(len(found) - len(shown), 'hidden object')}" if found != shown else None


def _settings(guess: Guess, overrule: bool) -> tuple[tuple[str, bool | str], ...]:
    return guess.overrule if overrule else guess.confirm


def _editable(guess: Guess) -> Any:
    """The object or material that a guess is about, or None if a setting stored there would not be saved."""
    if guess.library:
        return None
    data: Any = bpy.data
    holder = (data.objects if guess.kind == "object" else data.materials).get((guess.name, None))
    if holder is None:
        raise SightlineError(f'There is no {guess.kind} "{guess.name}" any more. Bake again.')
    return holder if is_editable(holder) else None


def _how_to_configure(guess: Guess, overrule: bool) -> str:
    pairs = (("name" if guess.kind == "object" else "material", guess.name), *_settings(guess, overrule))
    entry = "\n".join(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in pairs)
    return (
        f'The {guess.kind} "{guess.name}" is linked from {guess.library or "another file"}, so it cannot be edited '
        f"here. Settle it in that file, or add this to the config file:\n[[geometry]]\n{entry}"
    )


CLASSES = (SIGHTLINE_OT_settle_guess, SIGHTLINE_OT_confirm_guesses, SIGHTLINE_OT_select_guess)
