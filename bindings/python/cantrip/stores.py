"""Where a conversation's state is kept: in SQLite, in the platform's own database, or in memory."""

from __future__ import annotations

import contextlib
import json
import os
import threading
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, Protocol

from . import _core
from ._values import mend
from .environment import plain_engine
from .errors import TemplateNotFound
from .loaders import PathLike

State = dict[str, Any]


def as_json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, default=dict)
    return text if text.isascii() else mend(text)


class Store:
    """A SQLite file that keeps the state. Any number of threads and processes may use it."""

    def __init__(self, path: PathLike) -> None:
        self.path = os.path.abspath(path)
        self._handle = _core.open_store(_core.new_session(plain_engine()), self.path)

    def backup(self, path: PathLike) -> None:
        """Copies the store as it is at one moment, while others go on writing."""
        _core.back_up_store(_core.new_session(plain_engine()), self._handle, os.fspath(path))

    def conversations(self) -> list[str]:
        """Their ids, oldest first."""
        return _core.list_conversations(_core.new_session(plain_engine()), self._handle)

    def delete(self, id: str) -> bool:
        """Erases a conversation, and gives whether there was one."""
        try:
            _core.delete_conversation(_core.new_session(plain_engine()), self._handle, id)
        except TemplateNotFound:
            return False
        return True

    def __reduce__(self) -> tuple[Any, ...]:
        return Store, (self.path,)


class PlatformStore(Protocol):
    """What `Conversation(store=…)` needs of a database of your own. Any thread may call it.

    It keeps one text for each conversation, and gives it back exactly as it was saved.
    """

    def load(self, id: str, /) -> str | None:
        """The text that was last saved, or None if there is none. It takes no lock."""

    def edit(
        self, id: str, /
    ) -> AbstractContextManager[tuple[str | None, Callable[[str], object]]]:
        """Holds the conversation's lock for a block, and gives its text and a function to save one.

        What was saved must be durable once the block has been left without an exception.
        """


def platform_handle(engine: _core.Handle, store: PlatformStore, id: str) -> object:
    """The store as `_core.new_session` takes it."""
    if not (hasattr(store, "load") and hasattr(store, "edit")):
        raise TypeError(
            "store takes a cantrip.Store, or an object with the methods load and edit, "
            f"not {type(store).__name__}"
        )
    return store, id, partial(_start_renewing, engine, store, id)


def _start_renewing(
    engine: _core.Handle, store: PlatformStore, id: str, claim: str
) -> Callable[[], None]:
    """Shows other machines that a run lives, until the function that this gives is called."""
    stop = threading.Lock()
    stop.acquire()

    def renew() -> None:
        while not stop.acquire(timeout=_core.RENEWAL_MILLISECONDS / 1000):
            handle = platform_handle(engine, store, id)
            # If the database stays away, the run itself fails when it commits.
            with contextlib.suppress(Exception):
                session = _core.new_session(engine, {"conversation": id}, store=handle)
                _core.renew_claim(session, claim)

    threading.Thread(target=renew, daemon=True).start()
    return stop.release


def _export(engine: _core.Handle, memory: _core.Handle) -> State:
    state: State = json.loads(_core.export_state(_core.new_session(engine, store=memory)))
    return state


class Memory:
    """The library's store in memory, and the copy of its state that `Conversation.state` lends.

    The program may edit that copy. The edits reach the store before the next run.
    """

    def __init__(
        self,
        saved: str | None = None,
        lent: Mapping[str, Any] | None = None,
        origin: str | None = None,
    ) -> None:
        self.handle = _core.new_memory(plain_engine(), saved)
        self._is_used = saved is not None
        self._lent = lent
        self._origin = origin  # the copy as it was lent; None if it replaces the whole state
        self._is_stale = False  # a run has ended since it was lent
        self._locks: dict[int, threading.RLock] = {}

    def _lock(self) -> threading.RLock:
        """Each process has its own, since a fork may come while another thread holds it."""
        return self._locks.setdefault(os.getpid(), threading.RLock())

    def arguments(self) -> tuple[str | None, Mapping[str, Any] | None, str | None]:
        """Those that make a copy, which has the run ids and can undo what this one can."""
        with self._lock():
            saved = _core.save_memory(plain_engine(), self.handle) if self._is_used else None
            return saved, self._lent, self._origin

    def lend(self, engine: Callable[[], _core.Handle]) -> Mapping[str, Any] | None:
        with self._lock():
            if self._is_stale:
                self.take_back(engine())
            if self._lent is None and self._is_used:
                self._is_stale = False
                state = _export(engine(), self.handle)
                self._origin, self._lent = as_json(state), state
            return self._lent

    def replace(self, engine: Callable[[], _core.Handle], state: Mapping[str, Any] | None) -> None:
        with self._lock():
            origin = None
            # A run may be in progress, and must then commit to the new state.
            if self._is_used:
                state = {} if state is None else state
                origin = as_json(state)
                _core.replace_state(_core.new_session(engine(), store=self.handle), origin, None)
            self._lent, self._origin, self._is_stale = state, origin, False

    def take_back(self, engine: _core.Handle) -> None:
        if self._lent is not None:
            with self._lock():
                text = self._origin if self._lent is None else as_json(self._lent)
                if text is not None and text != self._origin:
                    session = _core.new_session(engine, store=self.handle)
                    _core.replace_state(session, text, self._origin)
                self._lent = None
        self._is_used = True

    def state_after(self, engine: _core.Handle, session: _core.Handle) -> Callable[[], State]:
        """A function that gives the state as the session's run has left it."""
        self._is_stale = True
        return partial(_export, engine, _core.memory_after(session))
