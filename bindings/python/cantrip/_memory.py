"""A state in Python's memory, as a store: see ct_store in cantrip_agent.h.

A commit changes the state in place, so that a turn costs only what it touches. It notes how to undo
each change, and so an earlier state can be made again for whoever still holds its `Version`.
"""

from __future__ import annotations

import bisect
import json
import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from threading import RLock
from typing import Any

from ._values import mend

State = dict[str, Any]
Path = list[str | int]
Change = tuple[int, Path, Any]
SET, APPEND, REMOVE, TRUNCATE = 0, 1, 3, -1  # the first three are ct_operation's


def _is_public(key: str) -> bool:
    return not key.startswith("$") or key.startswith("$views:")


def _copied(value: Any) -> Any:
    return pickle.loads(pickle.dumps(value))


def as_json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, default=dict)
    return text if text.isascii() else mend(text)


@dataclass
class Version:
    """The state after one commit."""

    undo: list[Change] = field(default_factory=list)  # gets back to it from `later`, last first
    later: Version | None = None


class Editor:
    """Makes changes to a state. With `copies`, what it was given stays as it is."""

    def __init__(self, root: State, copies: bool) -> None:
        self.root = dict(root) if copies else root
        self.undo: list[Change] = []
        self._copies: dict[int, object] | None = {} if copies else None

    def _set(self, parent: Any, path: Path, value: Any) -> None:
        key = path[-1]
        exists = isinstance(parent, list) or key in parent
        self.undo.append((SET, path, parent[key]) if exists else (REMOVE, path, None))
        parent[key] = value

    def _enter(self, parent: Any, path: Path, is_list: bool) -> Any:
        key: Any = path[-1]
        child = parent[key] if isinstance(parent, list) else parent.get(key)
        if child is None:
            child = [] if is_list else {}
            self._set(parent, path, child)
        elif self._copies is not None and id(child) not in self._copies:
            child = parent[key] = child.copy()
            self._copies[id(child)] = child
        return child

    def apply(self, operation: int, path: Path, value: Any) -> None:
        if not path:
            self.root = value
            return
        parent: Any = self.root
        for depth in range(1, len(path)):
            parent = self._enter(parent, path[:depth], isinstance(path[depth], int))
        if operation == APPEND:
            items = self._enter(parent, path, True)
            self.undo.append((TRUNCATE, path, len(items)))
            items.append(value)
        elif operation == TRUNCATE:
            del self._enter(parent, path, True)[value:]
        elif operation == REMOVE and path[-1] in parent:
            self.undo.append((SET, path, parent.pop(path[-1])))
        elif operation == SET:
            self._set(parent, path, value)


class Index:
    """The positions of a list's records by their terms, as `ct_terms_of` gives those."""

    def __init__(self) -> None:
        self._positions: dict[tuple[tuple[str, str], ...], list[int]] = {}
        self._covered = 0

    def find(self, records: list[Any], term: str) -> list[int]:
        for position in range(self._covered, len(records)):
            record = records[position]
            names = [name for name in ("id", "from_role", "to_role") if name in record]
            fields = [(name, str(record[name])) for name in names]
            both = [tuple(fields[-2:])] if names[-2:] == ["from_role", "to_role"] else []
            for key in [(one,) for one in fields] + both:
                self._positions.setdefault(key, []).append(position)
            self._covered = position + 1
        wanted = tuple((name, str(value)) for name, value in json.loads(term).items())
        found = self._positions.get(wanted, [])
        # A reader may have an earlier state than the one that was indexed.
        is_newer = found and found[-1] >= len(records)
        return found[: bisect.bisect_left(found, len(records))] if is_newer else found


class Memory:
    """One conversation's state. Threads may share it."""

    def __init__(self, state: Mapping[str, Any] | None) -> None:
        self.lock = RLock()
        self.root: State = {}
        self.version = Version()
        self.indexes: dict[str, Index] = {}
        self.readers = 0
        self.is_used = False
        # The state as the program holds it. That may change it, so the next run takes a copy.
        self._lent = state

    def lend(self) -> Mapping[str, Any] | None:
        with self.lock:
            if self._lent is None and self.is_used:
                self._lent = {key: part for key, part in self.root.items() if _is_public(key)}
            return self._lent

    def replace(self, state: Mapping[str, Any] | None) -> None:
        with self.lock:
            self._lent = {} if state is None and self.is_used else state
            self.root = {key: part for key, part in self.root.items() if _is_public(key)}

    def take_back(self, check: Callable[[object], None]) -> None:
        """Copies the state that was lent, if any, so that changes to it are the library's alone."""
        self.is_used = True
        if self._lent is None:
            return
        state = json.loads(as_json(self._lent))
        check(state)
        own = {key: part for key, part in self.root.items() if not _is_public(key)}
        own.pop("$turn", None)
        self._advance(state | _copied(own), [(SET, [], self.root)])
        self._lent, self.indexes = None, {}

    def _advance(self, root: State, undo: list[Change]) -> None:
        self.version.undo, self.version.later = undo, Version()
        self.root, self.version = root, self.version.later

    def commit(self, changes: list[Change]) -> None:
        editor = Editor(self.root, copies=self.readers > 0)
        try:
            for operation, path, value in changes:
                editor.apply(operation, path, value)
                if len(path) == 1 and operation != APPEND and path[0] in self.indexes:
                    self.indexes = {}
        except BaseException:  # such as Ctrl-C, which must not leave half a commit
            for change in reversed(editor.undo[:]):
                editor.apply(*change)
            raise
        self._advance(editor.root, editor.undo)

    def state_at(self, version: Version) -> State:
        undo: list[Change] = []
        with self.lock:
            while version.later:
                undo += version.undo
                version = version.later
            # The changes before a whole state was replaced lead back from that one.
            whole = next((at for at, change in enumerate(undo) if not change[1]), len(undo))
            root = undo[whole][2] if whole < len(undo) else self.root
            editor = Editor(_copied(root), copies=False)
            for change in reversed(_copied(undo[:whole])):
                editor.apply(*change)
        return {key: part for key, part in editor.root.items() if _is_public(key)}


class Access:
    """One run's use of a Memory. It has at most one reading and one writing transaction open."""

    def __init__(self, memory: Memory, check: Callable[[object], None]) -> None:
        self._memory, self._check = memory, check
        self._version = memory.version
        self._open: dict[int, tuple[State, dict[str, Index]]] = {}

    def begin(self, writes: int) -> State:
        memory = self._memory
        with memory.lock:
            memory.take_back(self._check)
            self._version, self._open[writes] = memory.version, (memory.root, memory.indexes)
            if writes:
                memory.lock.acquire()
            else:
                memory.readers += 1
            return memory.root

    def commit(self, changes: list[Change]) -> None:
        self._memory.commit(changes)
        self._version = self._memory.version

    def end(self, writes: int) -> None:
        if writes:
            self._memory.lock.release()
            return
        with self._memory.lock:
            self._memory.readers -= 1

    def find(self, writes: int, name: str, term: str) -> list[int]:
        root, indexes = self._open[writes]
        with self._memory.lock:
            return indexes.setdefault(name, Index()).find(root[name], term)

    def state_after(self) -> State:
        return self._memory.state_at(self._version)
