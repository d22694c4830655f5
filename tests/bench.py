"""`cantrip bench`. No test here depends on how fast this machine is."""

import json
import unittest
import zlib
from typing import Any

from support import PROJECT, CantripTest

QUICK = "--seconds=0.002"
MODEL = str(PROJECT / "tests/formats/tags.jinja")
CONVERSATION = {"messages": [{"role": "user", "content": "Hi"}]}
# Thousands of times the work of a template that only prints.
SLOW = "{% for i in range(20000) %}{% endfor %}"


class Bench(CantripTest):
    def bench(self, *words: str, **how: Any) -> Any:
        return self.result("bench", QUICK, *words, **how)

    def check_figures(self, figures: Any, rows: int, size: int) -> None:
        self.assertEqual((figures["rows"], figures["bytes"]), (rows, size))
        self.assertLessEqual(0, figures["median_ns"])
        self.assertLessEqual(figures["median_ns"], figures["p99_ns"])
        self.assertAlmostEqual(figures["bytes_per_second"] / figures["per_second"], size / rows)

    def test_one_template(self) -> None:
        figures = self.bench("-", "-Dn=3", stdin="12{{ n }}456789")
        self.check_figures(figures, 1, 9)
        self.assertEqual(figures["crc32"], 0xCBF43926)
        for stage in ("compile", "load", "parse", "render"):
            self.assertGreater(figures[f"{stage}_ns"], 0)

    def test_rows_as_people_save_them_on_threads(self) -> None:
        self.write("t", "{{ a }}{{ b }}")
        self.write("lines", '\ufeff{"a": "x"}\r\n\r\n{"a": "中"}')
        self.write("array", '[\n  {"a": "x"},\n  {"a": "中"}\n]\n')
        for rows in ("lines", "array"):
            figures = self.bench("t", "--rows", rows, "-j3", "-Db=!")
            self.check_figures(figures, 2, 6)
            self.assertEqual(
                (figures["threads"], figures["crc32"]), (3, zlib.crc32("x!中!".encode()))
            )

    def test_a_slow_row_shows_in_the_99th_percentile_only(self) -> None:
        self.write("t", "{% if slow %}" + SLOW + "{% endif %}")
        self.write("rows", "{}\n" * 19 + '{"slow": true}\n')
        figures = self.bench("t", "--rows=rows")
        self.assertGreater(figures["p99_ns"], 10 * figures["median_ns"])

    def test_the_limit_on_memory_is_for_each_call(self) -> None:
        self.write("t", "{{ 'a' * n }}")
        self.write("rows", '{"n": 1, "more": "text"}\n' * 5000)
        self.assertIn(
            "5000 rows",
            self.output("bench", QUICK, "t", "--rows=rows", "--max-memory=200K", "--spans"),
        )
        self.assertIn("--max-memory", self.error("bench", "t", "-Dn:=300000", "--max-memory=200K"))
        figures = self.bench("t", "--against=t", "--rows=rows", "--tolerance=1e9")
        self.assertEqual((figures["rows"], figures["differing"]), (5000, 0))

    def test_a_bad_row_is_named(self) -> None:
        self.write("t", "{{ 1 // n }}")
        for rows, wanted in {
            '{"n": 1}\n\n{"n": 0}\n': "row 3: t:1:6: division by zero",
            '{"n": 1}\n{"n": }\n': "row 2, column 7: invalid JSON",
            '{"n": 1}\n7\n': "row 2: the data must be a mapping",
            "\n": "has no rows",
            "a,b\n1,2\n": "is CSV",
        }.items():
            self.assertIn(wanted, self.error("bench", "t", "--rows=-", stdin=rows))

    def test_a_template_that_fails_now_and_then(self) -> None:
        self.write("t", "{{ 1 // (range(50) | random) }}")
        for option in "-j1", "-j2", "--against=t":
            self.assertIn("t:1:6: division by zero", self.error("bench", "t", option))

    def test_a_folder_and_its_bundle(self) -> None:
        self.write("prompts/a.jinja", "{% include 'parts/b.jinja' %}{{ n }}")
        self.write("prompts/parts/b.jinja", "b")
        self.call("compile", "prompts", "-o", "all.ctb")
        self.write("prompts/a.json", {"n": 1234})
        self.write("data.json", {"n": 12})
        for words, size in (["prompts"], 5), (["prompts", "data.json"], 3), (["all.ctb"], 1):
            sizes = {row["name"]: row["bytes"] for row in self.bench(*words)}
            self.assertEqual(sizes, {"a.jinja": size, "parts/b.jinja": 1})

    def test_a_table_goes_on_after_a_template_that_fails(self) -> None:
        self.write("prompts/a", "{{ 1 + }}")
        self.write("prompts/b", "{{ 1 // 0 }}")
        self.write("prompts/c", "c")
        lines = self.output("bench", "prompts", QUICK, status=3).splitlines()
        self.assertRegex(lines[1], r"failed  a: .*a:1:8: ")
        self.assertRegex(lines[2], r"failed  b: .*b:1:6: division by zero")
        self.assertRegex(lines[3], r"^[ \d.]+  c$")

    def test_an_edit_in_an_include_is_found_slower(self) -> None:
        for folder, part in ("old", ""), ("new", SLOW):
            self.write(f"{folder}/t", "{% include 'part' %}{{ n }}")
            self.write(f"{folder}/part", part)
        figures = self.bench("new/t", "--against=old/t", status=4)
        self.assertEqual((figures["slower"], figures["differing"]), (True, 0))
        self.assertTrue(1 < figures["low"] <= figures["ratio"] <= figures["high"])
        self.assertFalse(self.bench("old/t", "--against=new/t")["slower"])
        self.assertFalse(self.bench("new/t", "--against=old/t", "--tolerance=1e12")["slower"])

    def test_outputs_that_differ_are_told(self) -> None:
        self.write("old", SLOW + "{{ n }}")
        self.write("new", "{{ n | abs }}")
        self.write("rows", '{"n": 1}\n{"n": -1}\n{"n": -2}\n')
        report = self.output("bench", QUICK, "new", "--against=old", "--rows=rows")
        self.assertIn("The outputs differ in 2 of 3 rows, first in row 2.", report)
        self.assertIn("cannot open gone", self.error("bench", "new", "--against=gone"))

    def test_a_changed_role_is_a_difference(self) -> None:
        self.write("new", '{% message "user" %}Hi{% endmessage %}')
        for old, differing in ('{% message "system" %}', 1), ('{#\n#}{% message "user" %}', 0):
            self.write("old", old + "Hi{% endmessage %}")
            figures = self.bench("new", "--against=old", "--tolerance=100000")
            self.assertEqual(figures["differing"], differing)

    def test_an_agents_prompt_from_its_store(self) -> None:
        store = ["--db=s.db", "--conversation=c"]
        self.write("t", "{{ 'id' | mask }}{% messages sys.transcript() %}")
        self.write("plain", "id{% messages sys.transcript() %}")
        self.write("host.json", '[{"kind": "filter", "name": "mask"}]')
        words = ["t", *store, "--declare=host.json", "--input=Again", "--request=openai"]
        self.assertIn("no store", self.error("bench", *words))
        self.call("render", "plain", *store, "--input=Hi")
        before = self.output("state", "export", *store)
        figures = self.bench(*words, "-j2")
        self.assertEqual(self.bench(*words, "--against=t", "--tolerance=100000")["differing"], 0)
        self.assertEqual(self.output("state", "export", *store), before)
        request = self.output("render", "plain", *store, "--input=Again", "--request=openai")
        self.assertEqual(figures["crc32"], zlib.crc32(request.strip().encode()))

    def test_a_notice_is_printed_once(self) -> None:
        self.write("rows", "{}\n{}\n")
        report = self.call("bench", QUICK, "-", "--rows=rows", stdin="{{ nmae }}")[1]
        self.assertEqual(report.count("nmae"), 1)

    def test_the_rows_are_limited(self) -> None:
        self.write("rows", "{}\n" * 1000)
        report = self.error("bench", "-", "--rows=rows", "--max-data=1K", stdin="x")
        self.assertRegex(report, "rows is over the limit .*--max-data")

    def test_chat(self) -> None:
        self.write("c.json", CONVERSATION)
        prompt = self.output("chat", MODEL, "c.json", "--add-generation-prompt").encode()
        for words in ["c.json"], ["--rows=c.json"]:
            figures = self.bench("--work=chat", MODEL, *words, "--add-generation-prompt")
            self.check_figures(figures, 1, len(prompt))
            self.assertEqual(figures["crc32"], zlib.crc32(prompt))

    def test_parse(self) -> None:
        self.write("c.json", CONVERSATION)
        self.write("output", "Hello")
        self.write("rows", json.dumps(CONVERSATION | {"output": "Hello"}))
        message = self.output("parse", MODEL, "c.json", "output").strip().encode()
        for words in ["c.json", "output"], ["--rows=rows", "--chunk=2"]:
            figures = self.bench("--work=parse", MODEL, *words)
            self.check_figures(figures, 1, 5)
            self.assertEqual(figures["crc32"], zlib.crc32(message))

    def test_a_reply_changes_nothing(self) -> None:
        reply = '<think>hm</think>ok<save_to_file filename="a.md">text</save_to_file>'
        self.write("reply", reply)
        self.write("rows", json.dumps({"output": reply}))
        (self.work / "root").mkdir()
        for words in ["reply"], ["--rows=rows", "--chunk=3", "-j2"]:
            self.check_figures(self.bench("--work=reply", "--root=root", *words), 1, len(reply))
        self.assertEqual(list((self.work / "root").iterdir()), [])
        self.assertIn(
            "row 1: the row needs", self.error("bench", "--work=reply", "--rows=-", stdin="{}")
        )

    def test_wrong_usage(self) -> None:
        for words in [
            "",
            "t d --rows=r",
            "--work=parse m c",
            "t --tolerance=1",
            ". --against=t",
            "t --against=u --tolerance=x",
            "t --seconds=10ms",
        ]:
            self.error("bench", *words.split(), status=2)


if __name__ == "__main__":
    unittest.main()
