"""A system prompt from layered fragments."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from . import _core
from .environment import Environment
from .loaders import PathLike
from .results import Result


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

    def _read(self, fragment: str | None, data: Mapping[str, Any], lists: bool) -> Any:
        names = ("builtin", "local", "global_", "project", "home", "workspace")
        folders = {name: getattr(self, name) for name in names}
        paths = {name: folder and os.fspath(folder) for name, folder in folders.items()}
        environment = self.environment or Environment()
        engine = environment._engine()
        session = _core.new_session(engine.handle, key_file=environment._key_file)
        options = self.environment._options if self.environment else None
        return _core.compose(
            session, **paths, fragment=fragment, options=options, data=data, lists=lists
        )

    def compose(
        self, data: Mapping[str, Any] | None = None, *, fragment: str | None = None
    ) -> Result:
        """Reads the folders anew, and gives the prompt or one on-demand fragment."""
        return Result(**self._read(fragment, data or {}, False))

    def describe(self) -> list[dict[str, Any]]:
        """Each number with its layer, its summary and what it hides."""
        fragments: list[dict[str, Any]] = self._read(None, {}, True)
        return fragments
