"""The `cantrip` command, which pip installs with the package."""

import subprocess
import sys
import sysconfig
import unittest
from pathlib import Path

import cantrip

PROGRAM = str(Path(sysconfig.get_path("scripts"), "cantrip"))


class Command(unittest.TestCase):
    def test_it_runs_by_its_name_and_as_a_module(self) -> None:
        for command in [PROGRAM], [sys.executable, "-m", "cantrip"]:
            with self.subTest(command):
                version = subprocess.check_output([*command, "--version"], text=True)
                self.assertEqual(version.split(), ["cantrip", cantrip.__version__])
                words = [*command, "render", "-", "-Dname=Ada"]
                self.assertEqual(subprocess.check_output(words, input=b"Hi {{ name }}"), b"Hi Ada")
                failed = subprocess.run(words, input=b"{{", capture_output=True)
                self.assertEqual(failed.returncode, 1)
