"""A sorted list whose entries are replaced one object at a time."""

from collections.abc import Callable, Mapping
from itertools import chain
from typing import Any, Generic, TypeVar

from .index.objects import Uid

_Entry = TypeVar("_Entry")


class PerObjectList(Generic[_Entry]):
    """The entries of many objects, sorted by `order`. `all` stays the very same tuple until an entry changes."""

    def __init__(self, order: Callable[[_Entry], Any]) -> None:
        self._order = order
        self._by_object: dict[Uid, tuple[_Entry, ...]] = {}
        self._all: tuple[_Entry, ...] | None = None

    @property
    def by_object(self) -> Mapping[Uid, tuple[_Entry, ...]]:
        return self._by_object

    @property
    def all(self) -> tuple[_Entry, ...]:
        if self._all is None:
            self._all = tuple(sorted(chain.from_iterable(self._by_object.values()), key=self._order))
        return self._all

    def put(self, uid: Uid, entries: tuple[_Entry, ...]) -> None:
        """Replaces an object's entries. Equal entries change nothing."""
        if self._by_object.get(uid, ()) == entries:
            return
        self._all = None
        if entries:
            self._by_object[uid] = entries
        else:
            del self._by_object[uid]
