"""Opening files beside an open store."""

from __future__ import annotations

import functools
import os
from pathlib import Path

from . import _core


@functools.cache
def _engine() -> _core.Handle:
    return _core.new_engine((), [], None, {})


def unguarded(path: str | os.PathLike[str]) -> Path:
    """The path, unless it leads to a file of a store that this process has open.

    Closing such a file would drop SQLite's locks on it, and commits could then be lost. So each
    path that this package opens goes through here first.
    """
    _core.check_unguarded(_core.new_session(_engine()), os.fsencode(path))
    return Path(path)
