"""What the tests of the state share: the three kinds of store, and a model's answers."""

import contextlib
import functools
import json
import sys
import tempfile
import threading
import unittest
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from cantrip import Conversation, Environment, Store, Template

PROMPT = Template("{% messages sys.transcript() %}")


class TextStore:
    """A store of the platform's own."""

    def __init__(self) -> None:
        self.texts: dict[str, str] = {}
        # In Python 3.14, a signal's exception at the start of `with` leaves the lock held.
        self.lock: Any = threading.RLock() if sys.version_info >= (3, 14) else threading.Lock()

    def load(self, id: str) -> str | None:
        return self.texts.get(id)

    @contextlib.contextmanager
    def edit(self, id: str) -> Iterator[tuple[str | None, Callable[[str], None]]]:
        with self.lock:
            yield self.texts.get(id), functools.partial(self.texts.__setitem__, id)


def on_each_store(test: Callable[[Any, Conversation], None]) -> Callable[[Any], None]:
    """Runs a test three times, each with an empty conversation in a new environment."""

    def run(self: unittest.TestCase) -> None:
        with tempfile.TemporaryDirectory() as folder:
            stores: dict[str, Any] = {
                "memory": None,
                "SQLite": Store(Path(folder, "store.db")),
                "platform": TextStore(),
            }
            for name, store in stores.items():
                with self.subTest(name):
                    test(self, Conversation(Environment(), store=store, id="c", language="en"))

    return run


def calls(**names: str) -> dict[str, Any]:
    """An answer with native calls. Each keyword is a call's id."""
    made = [
        {"id": id, "function": {"name": name, "arguments": json.dumps({})}}
        for id, name in names.items()
    ]
    return {"choices": [{"finish_reason": "tool_calls", "message": {"tool_calls": made}}]}


def contents(conversation: Conversation) -> list[Any]:
    return [message["content"] for message in conversation.export().get("transcript", [])]
