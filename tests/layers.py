"""Checks that each folder uses only those that docs/architecture.md allows it.

Both its includes and its objects' symbols are checked, since a call through a public header needs
no other include.
"""

import json
import re
import subprocess
import unittest
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from support import PROGRAM, PROJECT

CORE = "runtime grammar vm compiler stdlib"
# The folders of libcantrip may use all that these others define.
LIBRARY = {
    "runtime": "",
    "grammar": "runtime",
    "vm": "runtime",
    "stdlib": "runtime",
    "compiler": "runtime grammar vm",
    "engine": CORE,
    "ext/chat": "runtime engine",
    "ext/agent": f"{CORE} engine ext/chat",
    "ext": "engine ext/agent",  # extensions.c, which joins them
}
# The rest may use only what these others declare in the public headers.
PUBLIC_USERS = {
    "ext/cjson": " ".join(LIBRARY),
    "ext/host": " ".join(LIBRARY),
    "cli": " ".join([*LIBRARY, "ext/host"]),
    "bindings/js": " ".join([*LIBRARY, "ext/host"]),
    "bindings/python": " ".join([*LIBRARY, "ext/host"]),
}
# The JavaScript module has no host, but must tell the host's spells from prose as the host does.
# So it compiles this one file of the host's, which does no input or output.
BORROWER, BORROWED = "bindings/js", "ext/host/files/markup"
MAY_USE = {folder: {folder, *used.split()} for folder, used in (LIBRARY | PUBLIC_USERS).items()}
# Of libc, what reads or writes outside the process. Fortified builds add a prefix and a suffix.
INPUT_AND_OUTPUT = re.compile(
    r"(__)?(f?open(at|dir)?|p?(read|write)|f(read|write|gets|put[sc])|puts|v?f?printf|[fl]?stat"
    r"|mmap|socket|fork|exec\w+|posix_spawnp?|system|dlopen|getenv|std(in|out|err))(64)?(_chk|_2)?"
)


@dataclass
class Object:
    source: str
    folder: str
    defines: set[str]
    uses: set[str]


def folder_of(path: str) -> str | None:
    around = [folder for folder in MAY_USE if path.startswith(folder + "/")]
    return sorted(around, key=len)[-1] if around else None


@cache
def objects() -> list[Object]:
    build = Path(PROGRAM).resolve().parent
    found = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        # Generated code lies in the build folder, at the same path as its source.
        path = (build / entry["file"]).resolve()
        source = str(path.relative_to(build if path.is_relative_to(build) else PROJECT))
        folder = folder_of(source)
        compiled = build / entry["output"]
        # `meson test` builds only what the tests run, which the bindings are not.
        if folder and (compiled.exists() or not source.startswith("bindings/")):
            command = ["nm", "--extern-only", "--portability", str(compiled)]
            listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
            kinds = dict(line.split()[:2] for line in listing.splitlines())
            uses = {name for name, kind in kinds.items() if kind == "U"}
            found.append(Object(source, folder, set(kinds) - uses, uses))
    return found


def public_names() -> set[str]:
    headers = "".join(path.read_text("utf-8") for path in (PROJECT / "include").iterdir())
    return set(re.findall(r"CT_API [^(]*\b(ct_\w+)\(", headers))


class Layers(unittest.TestCase):
    maxDiff = None

    def test_includes_point_downwards(self) -> None:
        for folder in MAY_USE:
            allowed = MAY_USE[folder] if folder in LIBRARY else {folder}
            sources = [
                path
                for path in (PROJECT / folder).rglob("*")
                if path.suffix in (".c", ".h", ".re", ".y")
                and folder_of(str(path.relative_to(PROJECT))) == folder
            ]
            self.assertTrue(sources, folder)
            for source in sources:
                names = re.findall(r'#include "(.*/.*)"', source.read_text("utf-8"))
                if folder == BORROWER:
                    names = [name for name in names if name != BORROWED + ".h"]
                self.assertLessEqual({folder_of(name) for name in names}, allowed, source)

    def test_symbols_point_downwards(self) -> None:
        self.assertLessEqual(set(LIBRARY), {each.folder for each in objects()})
        owners = {name: each.folder for each in objects() for name in each.defines}
        public = public_names()
        [borrowed] = [each.defines for each in objects() if each.source == BORROWED + ".c"]
        faults = []
        for each in objects():
            for name in sorted(each.uses & set(owners)):
                is_reachable = each.folder in (*LIBRARY, owners[name]) or name in public
                is_reachable |= each.folder == BORROWER and name in borrowed
                if owners[name] not in MAY_USE[each.folder] or not is_reachable:
                    faults.append(f"{each.source} uses {name} of {owners[name]}")
        self.assertEqual(faults, [])

    def test_libcantrip_does_no_input_or_output(self) -> None:
        users = [
            (each.folder, each.source, name)
            for each in objects()
            for name in each.uses
            if INPUT_AND_OUTPUT.fullmatch(name)
        ]
        self.assertIn("ext/host", [folder for folder, _, _ in users])
        self.assertEqual([user for user in users if user[0] in LIBRARY], [])


if __name__ == "__main__":
    unittest.main()
