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

    def _read(self, data: Mapping[str, Any], lists: bool, **chosen: Any) -> Any:
        names = ("builtin", "local", "global_", "project", "home", "workspace")
        folders = {name: getattr(self, name) for name in names}
        paths = {name: folder and os.fspath(folder) for name, folder in folders.items()}
        environment = self.environment or Environment()
        engine = environment._engine()
        session = _core.new_session(engine.handle, key_file=environment._key_file)
        options = self.environment._options if self.environment else None
        return _core.compose(session, **paths, **chosen, options=options, data=data, lists=lists)

    def compose(
        self,
        data: Mapping[str, Any] | None = None,
        *,
        fragment: str | None = None,
        subagent: str | None = None,
    ) -> Result:
        """Reads the folders anew, and gives the prompt, one fragment or a subagent's prompt."""
        return Result(**self._read(data or {}, False, fragment=fragment, subagent=subagent))

    def describe(self) -> list[dict[str, Any]]:
        """Each number with its layer, its summary and what it hides."""
        fragments: list[dict[str, Any]] = self._read({}, True, fragment=None, subagent=None)
        return fragments
