"""Kernels that lack a system call, or fail it for a moment. strace makes the failures."""

import os
import subprocess
import sys
import unittest

from support import PROGRAM, CantripTest

FAULTS = ["openat2:error=ENOSYS", "openat2:error=EAGAIN:when=1+2"]


class Kernels(CantripTest):
    def under(self, fault: str, *words: str, stdin: str) -> tuple[int, str]:
        done = subprocess.run(
            ["strace", "-fo/dev/null", f"-einject={fault}", PROGRAM, *words],
            cwd=self.work,
            env=os.environ | {"ASAN_OPTIONS": "detect_leaks=0"},
            input=stdin,
            capture_output=True,
            text=True,
            close_fds=False,
        )
        return done.returncode, done.stdout

    def test_includes_work_and_stay_confined(self) -> None:
        secret = self.write("secret", "secret")
        self.write("parts/a/b/part", "part")
        links = {
            "near": "a//b/",
            "a/back": "../near/../b/part",
            "up": "..",
            "a/out": "../../secret",
        }
        for name, target in {**links, "absolute": str(secret), "loop": "loop"}.items():
            (self.work / "parts" / name).symlink_to(target)
        good = ["a/b/part", "./a/b/part", "near/part", "a/back"]
        bad = [
            "up/secret",
            "up/parts/a/b/part",
            "a/out",
            "absolute",
            "loop",
            "../secret",
            "a/b/part/x",
        ]
        for fault in FAULTS:
            for name in good + bad:
                self.assertEqual(
                    self.under(fault, "render", "-", "-Iparts", stdin=f"{{% include '{name}' %}}"),
                    (0, "part") if name in good else (1, ""),
                    (fault, name),
                )

    def test_a_handler_inherits_no_descriptor_without_close_range(self) -> None:
        code = "import os; print(sum(os.path.exists(f'/dev/fd/{n}') for n in range(3, 99)))"
        self.write("count", f"#!{sys.executable}\n{code}").chmod(0o755)
        with open(os.devnull) as inherited:
            os.set_inheritable(inherited.fileno(), True)
            words = ["reply", "--handler=count=./count"]
            outcome = self.under("close_range:error=ENOSYS", *words, stdin="<count>a</count>")
        self.assertEqual(outcome, (0, "0"))


if __name__ == "__main__":
    unittest.main()
