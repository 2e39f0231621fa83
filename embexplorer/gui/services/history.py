"""A bounded two-way history, used for undo and redo and for Back and Forward."""

from collections import deque
from collections.abc import Iterator
from typing import Generic, TypeVar

EntryT = TypeVar("EntryT")


class History(Generic[EntryT]):
    """Two stacks around a current value that the caller holds. Keeps `max_length` previous entries."""

    def __init__(self, max_length: int) -> None:
        self._previous: deque[EntryT] = deque(maxlen=max_length)
        self._next: list[EntryT] = []

    @property
    def previous_entry(self) -> EntryT | None:
        """The entry that `step_back` would return, or None."""
        return self._previous[-1] if self._previous else None

    @property
    def next_entry(self) -> EntryT | None:
        """The entry that `step_forward` would return, or None."""
        return self._next[-1] if self._next else None

    def record(self, entry: EntryT) -> None:
        """Push `entry`, the value that is being replaced, and discard the forward entries."""
        self._previous.append(entry)
        self._next.clear()

    def step_back(self, current: EntryT) -> EntryT:
        """Pop the previous entry, and make `current` the next one."""
        self._next.append(current)
        return self._previous.pop()

    def step_forward(self, current: EntryT) -> EntryT:
        """Pop the next entry, and make `current` the previous one."""
        self._previous.append(current)
        return self._next.pop()

    def iter_previous(self) -> Iterator[EntryT]:
        """Return an iterator over the previous entries, newest first."""
        return reversed(self._previous)

    def truncate(self, length: int) -> None:
        """Discard all but the newest `length` previous entries."""
        while len(self._previous) > length:
            self._previous.popleft()

    def clear(self) -> None:
        """Discard all entries."""
        self._previous.clear()
        self._next.clear()
