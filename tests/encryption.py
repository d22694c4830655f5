"""Encrypted templates: the round trip, and every place where their text must not show."""

import base64
import os
import unittest
from unittest import mock

from support import CantripTest

SOURCE = "hush 秘方 {{ name }}\n"


class Encryption(CantripTest):
    def setUp(self) -> None:
        super().setUp()
        environment = mock.patch.dict(os.environ, CANTRIP_KEY_FILE="key")
        environment.start()
        self.addCleanup(environment.stop)
        self.output("encrypt", "--new-key=key")

    def encrypt(self, source: str = SOURCE) -> str:
        self.output("encrypt", "-", "-o", "t.md", stdin=source)
        return (self.work / "t.md").read_text()

    def test_round_trip(self) -> None:
        encrypted = self.encrypt()
        self.assertTrue(encrypted.startswith("AIPOWER:1:"))
        self.assertNotEqual(encrypted, self.encrypt())
        self.assertEqual(self.output("render", "t.md", "-Dname=A"), "hush 秘方 A\n")
        included = self.output("render", "-", "-Dname=B", stdin="[{% include 't.md' %}]")
        self.assertEqual(included, "[hush 秘方 B\n]")
        self.encrypt("")
        self.assertEqual(self.output("render", "t.md"), "")

    def test_an_editor_does_no_harm(self) -> None:
        encrypted = self.encrypt("\ufeffa\r\nb").strip()
        self.write("t.md", f"\ufeff\r\n{encrypted[:30]}\r\n{encrypted[30:]}\r\n\r\n")
        self.write("key", "\ufeff" + (self.work / "key").read_text().strip() + "\r\n\r\n")
        self.assertEqual(self.output("render", "t.md"), "a\nb")

    def test_a_key_file_is_private_and_never_replaced(self) -> None:
        key = self.work / "key"
        before = key.read_text()
        self.assertEqual(key.stat().st_mode & 0o777, 0o600)
        self.assertIn("exists", self.error("encrypt", "--new-key=key"))
        self.assertEqual(key.read_text(), before)

    def test_a_wrong_or_missing_key(self) -> None:
        self.encrypt()
        self.write("other", "0" * 64)
        self.write("short", "password")
        for path, reason in [
            ("other", "the key is wrong"),
            ("short", "not a key file"),
            ("none", "cannot read the key file none"),
            ("", "CANTRIP_KEY_FILE"),
        ]:
            self.assertIn(reason, self.error("render", "t.md", env={"CANTRIP_KEY_FILE": path}))

    def test_tampering(self) -> None:
        box = base64.b64decode(self.encrypt().removeprefix("AIPOWER:1:"))
        for at in [0, 24, len(box) - 1]:
            changed = base64.b64encode(box[:at] + bytes([box[at] ^ 1]) + box[at + 1:]).decode()
            self.assertIn("was changed", self.error("render", "-", stdin="AIPOWER:1:" + changed))
        self.assertIn("cut short", self.error("render", "-", stdin="AIPOWER:1:AAAA"))
        self.assertIn("not in the format", self.error("render", "-", stdin="AIPOWER:Zm9v"))

    def test_the_prefix_is_text_elsewhere(self) -> None:
        self.assertEqual(self.output("render", "-", stdin="x AIPOWER:y"), "x AIPOWER:y")
        jinja = self.output("render", "-", "--dialect=jinja", stdin="AIPOWER:y")
        self.assertEqual(jinja, "AIPOWER:y")

    def test_only_a_sound_clear_template_is_encrypted(self) -> None:
        self.assertIn("<stdin>:1:", self.error("encrypt", "-", stdin="{% if %}"))
        self.assertIn("already", self.error("encrypt", "-", stdin=self.encrypt()))
        self.assertIn("dialects", self.error("encrypt", "t.md", "--dialect=chat", status=2))
        self.assertIn("TEMPLATE", self.error("encrypt", status=2))

    def test_a_bundle_holds_the_ciphertext_and_the_options(self) -> None:
        self.encrypt()
        self.output("compile", "t.md", "--strict", "-o", "t.ctb")
        self.assertNotIn(b"hush", (self.work / "t.ctb").read_bytes())
        words = ["render", "t.md", "--bundle=t.ctb"]
        self.assertEqual(self.output(*words, "-Dname=A"), "hush 秘方 A\n")
        self.assertIn("undefined", self.error(*words))
        self.assertIn("needs a key", self.error(*words, env={"CANTRIP_KEY_FILE": ""}))
        for path in ["t.md", "t.ctb"]:
            self.assertNotIn("hush", self.output("disasm", path))

    def test_errors_give_the_place_and_no_text(self) -> None:
        self.write("clear.md", "{% macro get(key) %}{{ {}[key].x }}{% endmacro %}")
        for source in [
            "\n{{ hush.x }}",
            "\n{{hush-hush}}",
            "\n{% include 'hush' %}",
            "\n{{ '{hush}'.format() }}",
            "\n<read_file>hush</read_file>",
            "{% import 'clear.md' as clear %}\n{{ clear.get('hush') }}",
        ]:
            with self.subTest(source):
                self.encrypt(source)
                report = self.error("render", "t.md")
                self.assertIn("t.md:2:", report)
                self.assertNotIn("hush", report)

    def test_a_missing_grant_is_named(self) -> None:
        self.encrypt('<run lang="python">hush</run>')
        report = self.error("render", "t.md")
        self.assertIn("needs the grant 'exec'", report)
        self.assertNotIn("hush", report)

    def test_a_limit_is_named(self) -> None:
        self.write("documents/hush.txt", "too long")
        self.encrypt("<read_file>hush.txt</read_file>")
        report = self.error("render", "t.md", "--root=.", "--max-file=1")
        self.assertIn("--max-file", report)
        self.assertNotIn("hush", report)

    def test_a_syntax_error_shows_no_text(self) -> None:
        self.output("encrypt", "-", "--dialect=spell", "-o", "t.md", stdin="{% hush %}")
        report = self.error("render", "t.md")
        self.assertIn("t.md:1:", report)
        self.assertNotIn("hush", report)

    def test_a_notice_shows_no_text(self) -> None:
        self.encrypt("{{ hush }}<get:task.hush>")
        events = self.result("render", "t.md")["events"]
        self.assertEqual([event["type"] for event in events], ["notice", "notice"])
        self.assertNotIn("hush", str(events))


if __name__ == "__main__":
    unittest.main()
