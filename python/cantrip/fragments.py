"""A system prompt from layered fragments."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from . import _core
from .conversation import Conversation
from .environment import Environment
from .loaders import PathLike
from .replies import Result


@dataclass(kw_only=True)
class Fragments:
    """The folders of `cantrip compose`. With an environment, each fragment is a template."""

    builtin: PathLike | None = None
    local: PathLike | None = None
    global_: PathLike | None = None
    project: PathLike | None = None
    home: PathLike | None = None
    workspace: PathLike | None = None
    environment: Environment | None = None

    def _read(self, fragment: str | None, data: Mapping[str, Any], lists: bool) -> list[Any]:
        folders = (self.builtin, self.local, self.global_, self.project, self.home, self.workspace)
        paths = (None if folder is None else os.fspath(folder) for folder in folders)
        opened = Conversation(self.environment or Environment())._open()
        options = self.environment._options if self.environment else None
        return _core.compose(opened[1], *paths, fragment, options, data, lists)

    def compose(
        self, data: Mapping[str, Any] | None = None, *, fragment: str | None = None
    ) -> Result:
        """Reads the folders anew, and gives the prompt or one on-demand fragment."""
        return Result(*self._read(fragment, data or {}, False))

    def describe(self) -> list[dict[str, Any]]:
        """Each number with its layer, its summary and what it hides."""
        return self._read(None, {}, True)
