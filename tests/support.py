"""What the unittest scripts share. Each is run as `SCRIPT PROGRAM [unittest's arguments]`."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Mapping
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parent.parent
PROGRAM = os.path.abspath(sys.argv.pop(1))
SANITIZED = bool(os.environ.get("CANTRIP_SANITIZED"))


class CantripTest(unittest.TestCase):
    """Runs the program in a folder of the test's own, `self.work`."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.work = Path(folder.name)

    def write(self, name: str, content: str | bytes | Mapping[str, Any]) -> Path:
        """A mapping is written as JSON."""
        if isinstance(content, Mapping):
            content = json.dumps(content, ensure_ascii=False)
        path = self.work / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def call(
        self, *words: str, status: int = 0, stdin: str = "", env: Mapping[str, str] | None = None
    ) -> tuple[str, str]:
        """Checks the exit status, and gives standard output and standard error."""
        done = subprocess.run(
            [PROGRAM, *words],
            cwd=self.work,
            input=stdin.encode(),
            capture_output=True,
            env={**os.environ, **(env or {})},
            timeout=300,
        )
        output, report = done.stdout.decode(), done.stderr.decode()
        self.assertNotIn("Sanitizer", report)
        self.assertEqual(done.returncode, status, report)
        return output, report

    def output(self, *words: str, **how: Any) -> str:
        return self.call(*words, **how)[0]

    def result(self, *words: str, **how: Any) -> Any:
        return json.loads(self.output(*words, "--json", **how))

    def error(self, *words: str, status: int = 1, **how: Any) -> str:
        """The report of a call that must fail and print nothing."""
        output, report = self.call(*words, status=status, **how)
        self.assertEqual(output, "")
        return report
