"""The command line: usage, data files and output."""

import os
import subprocess
import unittest

from support import PROGRAM, CantripTest

BOM = "\ufeff"


class Usage(CantripTest):
    def test_help(self) -> None:
        self.assertIn("render", self.output("--help"))
        self.assertIn("--trim-blocks", self.output("render", "--help"))
        self.assertNotIn("--trim-blocks", self.output("help", "reply"))
        self.assertRegex(self.output("--version"), r"^cantrip \d+\.\d+\.\d+\n$")

    def test_completion(self) -> None:
        script = self.output("help", "--completion=bash")
        script += 'COMP_WORDS=(cantrip render --tri); COMP_CWORD=2; _cantrip; echo "$COMPREPLY"'
        self.assertEqual(subprocess.check_output(["bash", "-c", script]), b"--trim-blocks\n")
        script = "_arguments() { print -rl -- $@ }; words=(cantrip reply); CURRENT=3\n"
        script += self.output("help", "--completion=zsh")
        self.assertIn(b"--thinking[", subprocess.check_output(["zsh", "-fc", script]))

    def test_wrong_usage(self) -> None:
        for words, complaint in [
            ("", "no command"),
            ("rendr t", "did you mean 'render'?"),
            ("render", "TEMPLATE [DATA]"),
            ("render t --stirct", "did you mean '--strict'?"),
            ("render t --dialect=django", "agent|jinja"),
            ("render t --dialect", "needs an argument"),
            ("render t -D name", "NAME=TEXT"),
            ("render t --now=2026-02-30T00:00:00", "--now"),
            ("render t --max-steps=-1", "whole number"),
            ("render t --allow=root", "'root'"),
            ("render t --bundle=b --strict", "already compiled"),
            ("render - -", "standard input"),
            ("compile t", "-o"),
        ]:
            with self.subTest(words):
                self.assertIn(complaint, self.error(*words.split(), status=2))


class Data(CantripTest):
    def printed(self, name: str, content: str | bytes, *more: str) -> str:
        self.write(name, content)
        return self.output("render", "-", name, "--dialect=jinja", *more, stdin="{{ v }}")

    def refusal(self, name: str, content: str | bytes) -> str:
        self.write(name, content)
        return self.error("render", "-", name)

    def test_json_is_read_as_python_reads_it(self) -> None:
        text = (
            r'{"v": 0, "v": [1.0, -0, 1E2, 12345678901234567890123, '
            r'"\u0000\ud83d\ude00\ud83d", NaN]}'
        )
        expected = r"[1.0, 0, 100.0, 12345678901234567890123, '\x00😀�', nan]"
        self.assertEqual(self.printed("d.json", text), expected)

    def test_bad_json(self) -> None:
        for text, complaint in [
            ('{"a": 1,\n}', "d.json:2:1: error: invalid JSON: expected a key"),
            ('{"中": [1 2]}', "d.json:1:10: error: invalid JSON: expected ',' or ']'"),
            ('{"a": "b', "ends early"),
            ('{"a": "C:\\dir"}', "backslash"),
            ('{"a": 01}', "start with 0"),
            ("{} {}", "more after"),
            ("[]", "must be a mapping"),
        ]:
            with self.subTest(text):
                self.assertIn(complaint, self.refusal("d.json", text))

    def test_yaml_types(self) -> None:
        text = "v: [~, True, no, 12, 007, 0x1f, -1.5e3, .inf, 12:30, '1', !!str 2, 2026-08-04]"
        expected = (
            "[None, True, 'no', 12, '007', 31, -1500.0, inf, '12:30', '1', '2', '2026-08-04']"
        )
        self.assertEqual(self.printed("d.yaml", text), expected)

    def test_yaml_anchors(self) -> None:
        text = "base: &b {a: 1, b: 2}\nv:\n  b: 3\n  <<: *b\n"
        self.assertEqual(self.printed("d.YML", text), "{'b': 3, 'a': 1}")

    def test_bad_yaml(self) -> None:
        self.assertIn("d.yaml:2:5: error: a key must", self.refusal("d.yaml", "中: 1\nv: {{ x }}"))
        self.assertIn("second YAML document", self.refusal("d.yaml", "a: 1\n---\nb: 2"))
        self.assertIn("d.yaml:2:1: error: invalid YAML", self.refusal("d.yaml", "a: [1\n"))

    def test_definitions_override_the_file(self) -> None:
        self.assertEqual(self.printed("d.json", '{"v": 1}', "-D", "v=a=b"), "a=b")
        self.assertEqual(self.printed("d.yaml", "", "-Dv:=[1.0]"), "[1.0]")

    def test_files_as_people_save_them(self) -> None:
        self.write("模板 一/主.jinja", BOM + "甲\r\n{% include '部分' %}\r\n")
        self.write("模板 一/部分", BOM + "{{ v }} {{ 1.5 }} {{ sys.task.t }} {{ sys.datetime() }}")
        self.write("数据.json", BOM + '\r\n{\r\n"v": "乙"\r\n}\r\n\r\n')
        self.write("数据.yaml", BOM + "\r\nv: 乙\r\n\r\n")
        self.write("状态.json", BOM + '{"task":\r\n{"t": "丙"}}\r\n')
        words = ["--state=状态.json", "--now=2026-08-04T14:30:25"]
        for data in ("数据.json", "数据.yaml"):
            for env in ({"LC_ALL": "C"}, {"LC_ALL": "de_DE.UTF-8", "TZ": "CST-8"}):
                text = self.output("render", "模板 一/主.jinja", data, *words, env=env)
                self.assertEqual(text, "甲\n乙 1.5 丙 2026-08-04 14:30:25\n")

    def test_other_encodings_are_named(self) -> None:
        for name in ("d.json", "d.yaml"):
            self.assertRegex(self.refusal(name, '{"v": "中"}'.encode("gbk")), ":1:8: .*GBK")
            for encoding in ("utf-16", "utf-16-le", "utf-16-be"):
                self.assertIn("UTF-16", self.refusal(name, '{"v": 1}'.encode(encoding)))
        self.write("t", "a\n中".encode("gbk"))
        self.assertRegex(self.error("render", "t"), "t:2:1: .*GBK")


class Output(CantripTest):
    def test_a_failure_leaves_the_old_file(self) -> None:
        old = self.write("out", "old")
        old.chmod(0o600)
        self.error("render", "-", "-o", "out", stdin="{{ 1 / 0 }}")
        self.assertEqual(old.read_text(), "old")
        self.output("render", "-", "-o", "out", stdin="new")
        self.assertEqual((old.read_text(), old.stat().st_mode & 0o777), ("new", 0o600))
        self.assertEqual(os.listdir(self.work), ["out"])

    def test_output_to_an_open_file_is_appended(self) -> None:
        with self.write("log", "old ").open("ab") as log:
            subprocess.run([PROGRAM, "render", "-", "-o/dev/stdout"], input=b"new", stdout=log)
        self.assertEqual((self.work / "log").read_text(), "old new")

    def test_a_full_disk_or_closed_pipe_is_an_error(self) -> None:
        self.assertIn("No space", self.error("render", "-", "-o", "/dev/full", stdin="a"))
        reader, closed = os.pipe()
        os.close(reader)
        for descriptor in (closed, os.open("/dev/full", os.O_WRONLY)):
            for words in (["render", "-"], ["reply", "--stream"]):
                done = subprocess.run(
                    [PROGRAM, *words], input=b"a", stdout=descriptor, stderr=subprocess.PIPE
                )
                self.assertEqual(done.returncode, 1)
                self.assertIn(b"cannot write", done.stderr)
            os.close(descriptor)

    def test_includes_stay_in_their_folders(self) -> None:
        self.write("secret", "s")
        self.write("second/part", "p")
        self.write("first/main", "{% include name %}")
        (self.work / "first/link").symlink_to("../secret")
        self.assertIn("outside", self.error("render", "first/main", "-Dname=link"))
        self.assertIn("not found", self.error("render", "first/main", f"-Dname={self.work}/secret"))
        words = ["render", "first/main", "-Dname=part", "-Ifirst", "-Isecond"]
        self.assertEqual(self.output(*words), "p")

    def test_a_stream_shows_text_before_the_input_ends(self) -> None:
        command = [PROGRAM, "reply", "--stream"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            assert process.stdin and process.stdout
            process.stdin.write(b"hmm <")
            process.stdin.flush()
            self.assertEqual(process.stdout.readline(), b'{"type":"text","text":"hmm "}\n')
            rest = process.communicate(b"/think>\nok")[0].decode().splitlines()
        self.assertEqual(rest, [
            '{"type":"reset"}', '{"type":"thinking_delta","text":"hmm"}',
            '{"type":"text","text":"ok"}', '{"type":"thinking","text":"hmm"}', '{"type":"done"}'])


class Delimiters(CantripTest):
    WORDS = """--dialect=jinja --block-start-string=<% --block-end-string=%>
        --variable-start-string=${ --variable-end-string=} --comment-start-string=<#
        --comment-end-string=#> --line-statement-prefix=% --line-comment-prefix=//""".split()

    def test_from_source_and_from_a_bundle(self) -> None:
        self.write("src/part", "<% raw %>${a}<% endraw %>")
        self.write(
            "src/main",
            '% for a in [1,\n 2]:\n{{"n": ${ {"b": a}.b }}}<# gone #> // gone\n% endfor\n'
            " <%- include 'part' %>{% kept %}",
        )
        words = [*self.WORDS, "--newline-sequence=crlf"]
        expected = '{{"n": 1}}\r\n{{"n": 2}}\r\n${a}{% kept %}'
        self.assertEqual(self.output("render", "src/main", *words), expected)
        self.output("compile", "src", "-o", "b.ctb", *words)
        self.assertEqual(self.output("render", "main", "--bundle=b.ctb"), expected)

    def test_an_error_has_its_place(self) -> None:
        self.assertIn(":2:", self.error("render", "-", *self.WORDS, stdin="a\n% if\n% endif"))

    def test_refusals(self) -> None:
        for words in ["--dialect=jinja --block-start-string={{", "--block-start-string=<%"]:
            self.error("render", "-", *words.split(), status=2)


if __name__ == "__main__":
    unittest.main()
