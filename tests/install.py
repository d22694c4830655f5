"""Installs a fresh copy of the project, and uses it as another program would."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import PROJECT, SANITIZED

GREETING = "Caller ******0123 has 2 open orders.\n"


@unittest.skipIf(SANITIZED, "it makes a build of its own")
class Installed(unittest.TestCase):
    work: Path

    @classmethod
    def shell(cls, command: str) -> str:
        library = str(cls.work / "prefix/lib")
        paths = {"PKG_CONFIG_PATH": f"{library}/pkgconfig", "LD_LIBRARY_PATH": library}
        done = subprocess.run(
            command,
            shell=True,
            cwd=cls.work,
            env=os.environ | paths,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise AssertionError(f"{command}\n{done.stdout}{done.stderr}")
        return done.stdout

    @classmethod
    def setUpClass(cls) -> None:
        cls.work = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.work)
        cls.shell(f"git clone -q '{PROJECT}' subprojects/cantrip")
        shutil.copy(cls.work / "subprojects/cantrip/examples/embed.c", cls.work)
        options = f"--prefix='{cls.work}/prefix' --libdir=lib -Doptimization=0 -Dtests=false"
        cls.shell(f"meson setup made subprojects/cantrip {options} && meson install -C made")

    def test_the_example_builds_with_pkg_config_alone(self) -> None:
        flags = "$(pkg-config --cflags --libs cantrip-cjson)"
        self.assertEqual(self.shell(f"cc embed.c {flags} -o shared && ./shared"), GREETING)

    def test_the_core_links_statically_and_needs_only_utf8proc(self) -> None:
        (self.work / "core.c").write_text(
            "#include <cantrip.h>\nint main(void) { return !ct_run_new(ct_engine_new(NULL)); }\n"
        )
        flags = "-static $(pkg-config --static --cflags --libs cantrip)"
        self.assertEqual(self.shell(f"cc core.c {flags} -o static && ./static && echo ok"), "ok\n")
        entries = self.shell("readelf --dynamic prefix/lib/libcantrip.so")
        needed = set(re.findall(r"NEEDED.*\[lib(\w+)", entries))
        self.assertEqual(needed - {"c", "m", "pthread"}, {"utf8proc"})

    def test_the_host_from_cpp(self) -> None:
        (self.work / "host.cpp").write_text(
            "#include <cantrip_host.h>\n"
            "int main() { return !ct_host_define(ct_engine_new(nullptr)); }\n"
        )
        flags = "-Wall -Wextra -Wpedantic -Werror $(pkg-config --cflags --libs cantrip-host)"
        self.assertEqual(self.shell(f"c++ host.cpp {flags} -o host && ./host && echo ok"), "ok\n")

    def test_only_ct_names_are_exported(self) -> None:
        headers = "".join(path.read_text() for path in (self.work / "prefix/include").iterdir())
        declared = set(re.findall(r"CT_API [^(]*\b(ct_\w+)\(", headers))
        listing = "nm --defined-only --format=just-symbols"
        exported = set(self.shell(f"{listing} -D prefix/lib/*.so").split())
        self.assertEqual(exported - {"CANTRIP_0.2"}, {f"{name}@@CANTRIP_0.2" for name in declared})
        archived = self.shell(f"{listing} -g prefix/lib/*.a").split()
        self.assertEqual([name for name in archived if not name.startswith("ct_")], [])

    def test_the_program_and_its_manual(self) -> None:
        self.assertEqual(self.shell("printf '{{ 6 * 7 }}' | prefix/bin/cantrip render -"), "42")
        manual = (self.work / "prefix/share/man/man1/cantrip.1").read_text()
        self.assertIn(".TH CANTRIP 1", manual)

    def test_as_a_subproject(self) -> None:
        (self.work / "meson.build").write_text(
            "project('outer', 'c')\n"
            "cantrip = dependency('cantrip-cjson', fallback: 'cantrip')\n"
            "executable('embed', 'embed.c', dependencies: cantrip)\n"
        )
        self.shell("meson setup outer --force-fallback-for=cantrip && ninja -C outer embed")
        self.assertEqual(self.shell("outer/embed"), GREETING)


if __name__ == "__main__":
    unittest.main()
