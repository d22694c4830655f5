"""`cantrip compile`: what goes into a bundle, its label, and which bundles a host refuses."""

import json
import os
import subprocess
import unittest
from typing import Any

from support import PROGRAM, PROJECT, CantripTest

KEPT = PROJECT / "tests/bundles"


class BundleTest(CantripTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("src/main", "{% include 'a b/part' %}")
        self.write("src/a b/part", "\n中 {{ 1 // n }}")
        self.write("src/.hidden", "{% broken")

    def compile(self, *words: str) -> list[str]:
        """Gives the names in the bundle."""
        self.output("compile", *words, "-o", "b.ctb")
        return [entry["name"] for entry in self.result("check", "b.ctb")]

    def render(self, name: str, *words: str) -> str:
        return self.output("render", name, "--bundle=b.ctb", *words)


class Format(BundleTest):
    def test_errors_keep_their_places(self) -> None:
        self.output("compile", "src", "-o", "b.ctb")
        self.assertEqual(self.output("render", "main", "--bundle=b.ctb", "-Dn:=1"), "\n中 1")
        report = self.error("render", "main", "--bundle=b.ctb", "-Dn:=0")
        self.assertRegex(report, "^a b/part:2:8: error: .*\nmain:1:12: note: included")
        self.assertIn("did you mean 'main'", self.error("render", "mian", "--bundle=b.ctb"))
        self.assertRegex(self.output("disasm", "b.ctb"), "(?s)== a b/part.*OPERATE.*== main")

    def test_the_same_sources_give_the_same_bytes(self) -> None:
        self.output("compile", "src", "-o", "src/one.ctb")
        (self.work / "src").rename(self.work / "other")
        self.output("compile", f"{self.work}/other/", "-o", "two.ctb")
        first = (self.work / "other/one.ctb").read_bytes()
        self.assertEqual(first, (self.work / "two.ctb").read_bytes())

    def test_every_broken_template_is_reported(self) -> None:
        self.write("src/bad1", "{{")
        self.write("src/bad2", "{% if %}")
        self.assertRegex(self.error("compile", "src", "-o", "b.ctb"), "(?s)src/bad1:1.*src/bad2:1")
        self.assertFalse((self.work / "b.ctb").exists())
        self.assertIn("two templates", self.error("compile", "src/main", "src/main", "-o", "b.ctb"))

    def test_make_follows_the_depfile(self) -> None:
        self.write("Makefile", f"b.ctb:\n\t{PROGRAM} compile src -o $@ --depfile b.d\n-include b.d")

        def is_current() -> bool:
            return subprocess.run(["make", "-q", "b.ctb"], cwd=self.work).returncode == 0

        subprocess.run(["make", "-s", "b.ctb"], cwd=self.work, check=True)
        self.assertTrue(is_current())
        os.utime(self.work / "src/a b/part", (2**32, 2**32))
        self.assertFalse(is_current())

    def test_a_host_must_have_what_was_declared(self) -> None:
        self.write("src/main", "{{ 1 | shout }}")
        self.write("own.json", '[{"kind": "filter", "name": "shout", "parameters": "text"}]')
        self.assertIn("no filter", self.error("compile", "src", "-o", "b.ctb"))
        self.output("compile", "src", "-o", "b.ctb", "--declare=own.json")
        self.assertIn("needs the filter 'shout'", self.error("render", "main", "--bundle=b.ctb"))

    def test_bundles_of_released_formats_open(self) -> None:
        """Never make those files again: they stand for what users have stored."""
        expected = (KEPT / "expected.txt").read_text("utf-8")
        for path in KEPT / "format-1.ctb", KEPT / "format-2.ctb":
            words = [f"{KEPT}/data.json", "--now=2026-08-04T00:00:00"]
            result = self.result("render", "main", f"--bundle={path}", *words)
            self.assertEqual(result["text"], expected)
            listed = {entry["name"]: entry["hash"] for entry in self.result("check", str(path))}
            self.assertEqual(listed["main"], result["template"]["hash"])
            self.assertEqual(self.compile(str(path)), list(listed))
            self.assertEqual(self.render("main", *words), expected)

    def test_refusals(self) -> None:
        self.output("compile", "src", "-o", "b.ctb")
        whole = (self.work / "b.ctb").read_bytes()
        for content, complaint in [
            (b"text", "not a bundle"),
            (whole[:-1], "cut short"),
            (whole[:8] + b"\x07" + whole[9:], "format 7, which is newer"),
            (whole[:-1] + b"?", "checksum"),
        ]:
            self.write("b.ctb", content)
            self.assertIn(complaint, self.error("render", "main", "--bundle=b.ctb"))


class Contents(BundleTest):
    def test_the_project_file_decides_and_stays_out(self) -> None:
        settings = {"data": "sample.json", "state": "s/state.json", "declare": "host.json"}
        self.write("src/cantrip.json", {"dialect": "jinja", "strict": True, **settings})
        self.write("src/sample.json", {"n": 1})
        self.write("src/s/state.json", {})
        self.write("src/host.json", "[]")
        self.write("src/main.tests.yaml", "a: {data: {n: '{{'}}")
        self.write("src/main.snapshots/a.txt", "{{")
        self.write("src/main", "<my_tel/>{{ n }}")
        self.assertEqual(self.compile("src"), ["a b/part", "main"])
        self.assertEqual(self.render("main", "-Dn=1"), "<my_tel/>1")
        self.assertIn("undefined", self.error("render", "main", "--bundle=b.ctb"))
        as_a_shell_gives = [str(path) for path in sorted((self.work / "src").glob("[!.]*"))]
        self.assertEqual(self.compile(*as_a_shell_gives), ["main", "part"])

    def test_what_check_calls_an_error_stops_it(self) -> None:
        self.write("src/cantrip.json", {"data": "sample.json"})
        self.write("src/sample.json", {"n": 1, "name": "Ada"})
        for source, complaint in [
            ("{% if n %}{% include 'gone' %}{% endif %}", "'gone' was not found"),
            ("{% if n %}{{ n | shout(1) }}{% endif %}", "no filter"),
            ("{{ nmae }}", "did you mean 'name'"),
        ]:
            self.write("src/main", source)
            self.assertIn(complaint, self.call("check", "src", status=1)[1])
            self.assertIn(complaint, self.error("compile", "src", "-o", "b.ctb"))
        self.write("src/main", "{% include 'gone' ignore missing %}")
        self.compile("src")

    def test_what_renders_with_no_error_is_only_warned_of(self) -> None:
        self.write("src/main", "[{{@gone}}]")
        self.assertIn("warning: the template 'gone'", self.call("check", "src")[1])
        self.assertIn("'gone'", self.error("compile", "src", "--strict", "-o", "b.ctb"))
        self.compile("src")
        self.assertEqual(self.render("main"), "[]")

        self.write("src/main", "{% if n %}{{ n | shout }}{% endif %}.")
        self.assertIn("warning: no filter", self.call("check", "src", "--dialect=chat")[1])
        self.compile("src", "--dialect=chat")
        self.assertEqual(self.render("main"), ".")
        self.write("src/main", "{{ n | shout }}")
        self.assertIn("error: no filter", self.call("check", "src", "--dialect=chat", status=1)[1])

    def test_includes_come_along_from_other_folders(self) -> None:
        self.write("src/cantrip.json", {"include": [".", "../shared"]})
        for name in "abcd":
            self.write(f"shared/{name}", name)
        self.write("shared/b", "b{% include 'c' %}")
        self.write("src/main", "{% include ['x', 'a'] %}{% include 'b' if n else '.footer' %}")
        self.write("src/.footer", ".")
        names = self.compile("src/main", "--depfile=b.d")
        self.assertEqual(names, [".footer", "a", "b", "c", "main"])
        self.assertEqual(self.render("main", "-Dn=1"), "abc")
        self.assertRegex((self.work / "b.d").read_text(), "(?s)cantrip.json.*shared/c")

    def test_two_files_cannot_share_an_included_name(self) -> None:
        self.write("shared/a b/part", "another")
        report = self.error("compile", "src", "-Ishared", "-o", "b.ctb")
        self.assertIn("src/main includes 'a b/part', but", report)

    def test_paths_include_each_other_and_a_composed_prompt(self) -> None:
        self.write("layer/10-role.md", "You help {{user}}.")
        self.write("more/top", "{% include 'prompt' %}{% include 'main' %}")
        for dialect in list[str](), ["--dialect=jinja", "--strict"]:
            self.output("compose", "--builtin=layer", "-Duser=Ada", *dialect, "-o", "system.ctb")
            self.compile("more", "src", "system.ctb", "--strict")
            self.assertEqual(self.render("top", "-Dn:=1"), "You help Ada.\n中 1")
        self.write("more/prompt", "mine")
        report = self.error("compile", "more", "system.ctb", "src", "-ob.ctb")
        self.assertIn("two templates", report)


class Releases(BundleTest):
    def identity(self, *words: str) -> Any:
        return self.result("render", *words)["template"]

    def test_check_gives_the_hash_of_every_render(self) -> None:
        self.write("src/main", "{% if n %}{% include 'a b/part' %}{% endif %}")
        self.compile("src", "--label=v1 试")
        listed = self.result("check", "b.ctb")[1]
        expected = {"name": "main", "hash": listed["hash"], "label": "v1 试"}
        self.assertEqual(listed, expected | {"errors": [], "warnings": []})
        listing = self.output("check", "b.ctb")
        self.assertRegex(listing, f"label +v1 试\n.*\n  {listed['hash']}  main")
        for data in "-Dn:=0", "-Dn:=1":
            self.assertEqual(self.identity("main", "--bundle=b.ctb", data), expected)
            self.assertEqual(self.identity("src/main", data)["hash"], listed["hash"])
        self.write("src/a b/part", "edited")
        self.assertNotEqual(self.identity("src/main", "-Dn:=0")["hash"], listed["hash"])

    def test_an_include_that_the_data_names_counts_too(self) -> None:
        self.write("src/main", "{% include n %}{% if not n %}{% include '.hidden' %}{% endif %}")
        hashes = set()
        for text in "one", "two":
            self.write("src/other", text)
            hashes.add(self.identity("src/main", "-Dn=other")["hash"])
        self.assertEqual(len(hashes), 2)

    def test_a_bundle_is_listed_without_its_host(self) -> None:
        self.write("src/main", "{{ 1 | shout }}")
        self.write("own.json", '[{"kind": "filter", "name": "shout"}]')
        self.write("none.json", "[]")
        self.compile("src", "--declare=own.json")
        self.assertIn("warning: the template needs the filter", self.call("check", "b.ctb")[1])
        self.assertEqual(self.call("check", "b.ctb", "--declare=own.json")[1], "")
        self.call("check", "b.ctb", "--declare=none.json", status=1)

    def test_the_transcript_says_what_each_reply_answered(self) -> None:
        store = ["--db=s.db", "--conversation=c"]
        self.write("src/main", "{% messages sys.transcript() %}")
        expected = []
        for label in "v1", "v2":
            self.compile("src", f"--label={label}")
            expected.append(self.identity("main", "--bundle=b.ctb", *store, "--input=Hi"))
            self.render("a b/part", *store, "--node=other", "-Dn:=1")
            self.output("reply", *store, stdin="Hello")
        transcript = json.loads(self.output("state", "export", *store))["transcript"]
        self.assertEqual([message["template"] for message in transcript[1::2]], expected)
        self.assertEqual([one["label"] for one in expected], ["v1", "v2"])
        for api in "openai", "responses", "anthropic":
            self.assertNotIn("v1", self.render("main", *store, "--input=Hi", "--request", api))

    def test_bad_labels(self) -> None:
        self.assertIn("empty", self.error("compile", "src", "--label=", "-ob.ctb", status=2))
        self.assertIn("one line", self.error("compile", "src", "--label=a\nb", "-ob.ctb"))


if __name__ == "__main__":
    unittest.main()
