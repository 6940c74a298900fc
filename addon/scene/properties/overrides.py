"""What a library override takes from its linked file, and cannot be rid of: it comes back when the level is opened."""

from typing import Any


def reference_of(block: Any) -> Any:
    """The linked data-block that this one overrides, or None."""
    return block.override_library and block.override_library.reference


def is_editable(block: Any) -> bool:
    """Whether Blender lets the user edit a data-block: it is not linked, nor an override that is still locked."""
    return not (block.library or (block.override_library and block.override_library.is_system_override))


def is_linked_sense(row: Any) -> bool:
    """Whether a row of an object's extra senses is one of the linked file's."""
    reference = reference_of(row.id_data)
    return bool(reference) and row.name in [linked.name for linked in reference.sightline.senses]
