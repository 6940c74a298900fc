"""A cache of function results from one bake to the next, keyed by the function and its arguments."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar, TypeVarTuple, cast

from .progress import Work

_Value = TypeVar("_Value")
_Arguments = TypeVarTuple("_Arguments")


@dataclass
class _Entry:
    """A cached value. `bake` numbers the last bake that used it; `kept` says whether the last finished bake did."""

    value: Any
    bake: int
    kept: bool = False


class Cache:
    """Remembers what functions returned, and calls one again only for new arguments.

    The arguments are the whole key, so give it a module's function, never a closure, and all that the function reads.
    An argument must be hashable; a large object that came from this cache can compare by identity. Do not nest calls:
    when the outer one is found, the inner one would count as unused.
    """

    def __init__(self) -> None:
        self._entries: dict[tuple[Hashable, ...], _Entry] = {}
        self._bake = 0

    def call(self, function: Callable[[*_Arguments], _Value], *arguments: *_Arguments) -> _Value:
        """The value of `function(*arguments)`, computed only if it is not cached."""
        key = (function, *arguments)
        entry = self._used(key) or self._added(key, function(*arguments))
        return cast(_Value, entry.value)

    def work(self, function: Callable[[*_Arguments], Work[_Value]], *arguments: *_Arguments) -> Work[_Value]:
        """As `call`, for a function that yields progress. Unfinished work leaves nothing behind."""
        key = (function, *arguments)
        entry = self._used(key) or self._added(key, (yield from function(*arguments)))
        return cast(_Value, entry.value)

    def copy(self) -> "Cache":
        """A cache that starts with the same values, and then adds and drops its own."""
        other = Cache()
        other._entries = {key: _Entry(entry.value, 0, kept=True) for key, entry in self._entries.items()}
        return other

    def start_bake(self) -> None:
        """Begins a bake. Drops what one unfinished bake made and the next replaced: in a drag, none may finish."""
        called = {key[0] for key, entry in self._entries.items() if entry.bake == self._bake}
        self._drop(lambda function, entry: function in called and entry.bake < self._bake and not entry.kept)
        self._bake += 1

    def finish_bake(self) -> None:
        """Ends a bake, and drops every value that it did not use."""
        self._drop(lambda _, entry: entry.bake < self._bake)
        for entry in self._entries.values():
            entry.kept = True

    def _used(self, key: tuple[Hashable, ...]) -> _Entry | None:
        if entry := self._entries.get(key):
            entry.bake = self._bake
        return entry

    def _added(self, key: tuple[Hashable, ...], value: object) -> _Entry:
        entry = self._entries[key] = _Entry(value, self._bake)
        return entry

    def _drop(self, unwanted: Callable[[Hashable, _Entry], bool]) -> None:
        for key in [key for key, entry in self._entries.items() if unwanted(key[0], entry)]:
            del self._entries[key]
