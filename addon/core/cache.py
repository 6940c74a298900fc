"""Answers kept between bakes, for as long as what they depend on stays equal."""

from collections.abc import Callable, Collection, Hashable
from typing import Generic, TypeVar

from .progress import Work

_Value = TypeVar("_Value")


class Memo(Generic[_Value]):
    """Each `slot` holds one answer and the `key` that it was made for. Unfinished work leaves nothing behind."""

    def __init__(self) -> None:
        self._slots: dict[Hashable, tuple[object, _Value]] = {}

    def get(self, key: object, make: Callable[[], _Value], slot: Hashable = None) -> _Value:
        if not self._holds(key, slot):
            self._slots[slot] = key, make()
        return self._slots[slot][1]

    def work(self, key: object, make: Callable[[], Work[_Value]], slot: Hashable = None) -> Work[_Value]:
        if not self._holds(key, slot):
            self._slots[slot] = key, (yield from make())
        return self._slots[slot][1]

    def keep_only(self, slots: Collection[Hashable]) -> None:
        self._slots = {slot: held for slot, held in self._slots.items() if slot in slots}

    def _holds(self, key: object, slot: Hashable) -> bool:
        return slot in self._slots and self._slots[slot][0] == key
