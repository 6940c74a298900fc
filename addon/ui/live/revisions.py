"""The scene's revision number, from which a session tells what is out of date."""

from typing import Any

import bpy

from ...core.snapshot import Snapshot


class Revisions:
    """Numbers all that happens to a scene, and finds out which of it were edits of the level.

    `latest` rises with every update, frame change and change of view. `handled` is the revision that the session has
    dealt with, and `edited` that of the last edit. A result keeps the revision that it was read at.

    Blender reports a rename or a material's new setting much as it does a change of selection or colour. Such an
    update counts as an edit if the next read differs from the one before, or if no read can tell.
    """

    def __init__(self) -> None:
        self.latest = 1
        self.handled = self.edited = 0
        self._updated = self._read_at = 0
        self._read: Snapshot | None = None

    def note_view(self) -> None:
        """Records a change of frame or of what is shown, which is not an edit."""
        self.latest += 1

    def note_edit(self) -> None:
        self.edited = self.latest = self.latest + 1

    def note_update(self, frame: int, scene_only: bool) -> None:
        """Records an update that may or may not be an edit."""
        self._updated = self.latest = self.latest + 1
        if not scene_only and not self._was_read_in(frame):
            self.edited = self.latest

    def note_read(self, snapshot: Snapshot) -> bool:
        """Records the snapshot that was read for the revision `handled`. True if it shows an edit."""
        last, edited = self._read, False
        if last and self._was_read_in(snapshot.frames[0].number):
            edited = snapshot != last
        elif last and self._updated > self._read_at:
            # In another frame objects may have moved, but they have the same names and block in the same way.
            edited = snapshot.intake != last.intake
        self._read, self._read_at = snapshot, self.handled
        if edited:
            self.note_found_edit(self.handled)
        return edited

    def note_found_edit(self, revision: int) -> None:
        """Records that a read at this revision found the level changed."""
        self.edited = max(self.edited, revision)

    def worth_checking(self, frame: int) -> bool:
        """Whether a read could show that a result still holds, or that one has ceased to. For use with Live off."""
        unedited = self._read is not None and self._read_at >= self.edited
        return unedited and (self._updated > self._read_at or self._was_read_in(frame))

    def skip_read(self) -> None:
        """Marks every revision as dealt with, without a read. An update that is still unchecked counts as an edit."""
        self.handled = self.latest
        if self._updated > self._read_at:
            self.edited = self.latest

    def _was_read_in(self, frame: int) -> bool:
        return self._read is not None and self._read.frames[0].number == frame


def is_edit(update: Any) -> bool:
    """Whether one of a depsgraph's updates is surely an edit, so that no read is needed to tell."""
    if isinstance(update.id, bpy.types.Object):
        return bool(update.is_updated_transform or update.is_updated_geometry)
    return isinstance(update.id, bpy.types.Action | bpy.types.Collection)


def is_scene_only(depsgraph: Any) -> bool:
    """Whether a depsgraph's updates name the scene and nothing else, as after a change of selection."""
    return {type(update.id) for update in depsgraph.updates} == {bpy.types.Scene}
