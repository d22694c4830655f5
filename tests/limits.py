"""The limits, just under and just over; what must be refused; and what must stay linear.

Nothing here is timed: linear cost is shown by fitting in a budget of steps and memory.
"""

import itertools
import json
import resource
import string
import unittest

from support import SANITIZED, CantripTest

MEBIBYTE = 1 << 20
PASSES = "{% for i in range(200000) %}"
ENDLESS = "{% for i in range(10 ** 18) %}"
NAMESPACE = "{% set ns = namespace(v=v) %}"


class Limits(CantripTest):
    def render(self, template: str, *more: str) -> str:
        return self.output("render", str(self.write("t", template)), *more)

    def refuses(self, option: str, template: str, *more: str) -> None:
        report = self.error("render", str(self.write("t", template)), *more)
        self.assertIn(f"--max-{option}", report)


class Edges(Limits):
    def test_source(self) -> None:
        self.assertEqual(len(self.render("a" * 16 * MEBIBYTE)), 16 * MEBIBYTE)
        self.refuses("source", "a" * (16 * MEBIBYTE + 1))

    def test_reply(self) -> None:
        self.assertEqual(self.output("reply", "--max-reply=1K", stdin="a" * 1024), "a" * 1024)
        self.assertIn("--max-reply", self.error("reply", "--max-reply=1K", stdin="a" * 1025))
        self.assertIn("of 67108864", self.error("reply", stdin="a" * (64 * MEBIBYTE + 1)))

    def test_data(self) -> None:
        self.write("d.json", '{"a": 1}')
        self.assertEqual(self.render("{{ a }}", "d.json", "--max-data=8"), "1")
        self.refuses("data", "", "d.json", "--max-data=7")
        with open(self.work / "d.json", "wb") as sparse:
            sparse.truncate(256 * MEBIBYTE + 1)
        self.refuses("data", "", "d.json")

    def test_file(self) -> None:
        self.write("root/documents/a", "12345")
        template = "<read_file>a</read_file>"
        self.assertEqual(self.render(template, "--root=root", "--max-file=5"), "12345")
        self.refuses("file", template, "--root=root", "--max-file=4")

    def test_nesting_in_source(self) -> None:
        for before, opener, inside, closer, after in [
            ("{{ ", "(", "1", ")", " }}"),
            ("{{ ", "[", "1", "]", " }}"),
            ("{{ ", "dict(a=", "1", ")", " }}"),
            ("", "{% if 1 %}", "1", "{% endif %}", ""),
            ("", "{% for a in [1] %}", "{{ loop.index }}", "{% endfor %}", ""),
            ("", "{% filter upper %}", "1", "{% endfilter %}", ""),
            ("", "<hidden>", "1", "</hidden>", ""),
        ]:
            with self.subTest(opener):
                self.assertIn(
                    "1", self.render(before + opener * 200 + inside + closer * 200 + after)
                )
                self.refuses("nesting", before + opener * 201 + inside + closer * 201 + after)

    def test_nesting_in_data(self) -> None:
        for name in ("d.json", "d.yaml"):
            self.write(name, '{"v": ' + "[" * 199 + "]" * 199 + "}")
            self.assertEqual(len(self.render("{{ v }}{{ v | tojson }}", name)), 199 * 4)
            self.write(name, '{"v": ' + "[" * 200 + "]" * 200 + "}")
            self.refuses("nesting", "", name)

    def test_depth(self) -> None:
        deepest = "{% if 1 %}" * 199 + "{{ " + "[" * 200 + "]" * 200 + " }}" + "{% endif %}" * 199
        self.write("deepest", deepest)
        self.write("part", "{% set n = n - 1 %}{% include 'part' if n > 1 else 'deepest' %}")
        macro = "{% macro m(n) %}{{ m(n - 1) | trim if n > 1 }}{% endmacro %}{{ m(n) }}"
        for template in (macro, "{% include 'part' %}"):
            self.render(template, "-Dn:=200")
            self.refuses("depth", template, "-Dn:=201")

    def test_steps(self) -> None:
        template = "{% for a in xs %}{% endfor %}"
        self.write("d.json", {"xs": [0] * 1000})
        self.render(template, "d.json", "--max-steps=1010")
        self.refuses("steps", template, "d.json", "--max-steps=1000")

    def test_memory(self) -> None:
        template = "{% for _ in range(n) %}" + "a" * 1024 + "{% endfor %}"
        self.render(template, "-Dn:=1020", "--max-memory=1M")
        self.refuses("memory", template, "-Dn:=1025", "--max-memory=1M")


@unittest.skipIf(SANITIZED, "the sanitizers' frames are far larger")
class EdgesOnASmallStack(Edges):
    def setUp(self) -> None:
        super().setUp()
        # The programs that the test starts inherit it.
        before = resource.getrlimit(resource.RLIMIT_STACK)
        resource.setrlimit(resource.RLIMIT_STACK, (512 << 10, before[1]))
        self.addCleanup(resource.setrlimit, resource.RLIMIT_STACK, before)


SHARING = NAMESPACE + "{% for _ in range(90) %}{% set ns.v = [ns.v, ns.v] %}{% endfor %}"
CONTAINING = "{% set v = [] %}{% do v.append(v) %}{% set w = [] %}{% do w.append(w) %}"
HOSTILE = {
    "an endless loop": ENDLESS + "{% endfor %}",
    "an endless filter": "{{ range(10 ** 18) | reject('number') | first }}",
    "endless output": ENDLESS + "text{% endfor %}",
    "endless garbage": ENDLESS + "{% set a = v * 1000000 %}{% endfor %}",
    "endless searching": "{% set s = v * 1000000 %}" + ENDLESS + "{{ 1 if 'ab' in s }}{% endfor %}",
    "endless spells": ENDLESS + "<bset:task.a>{{ i }}</bset:task.a>{% endfor %}",
    "endless includes": ENDLESS + "{% include 'none' ~ i ignore missing %}{% endfor %}",
    "a tree of calls": "{% macro m(n) %}{% if n %}{{ m(n - 1) }}{{ m(n - 1) }}{% endif %}"
    "{% endmacro %}{{ m(99) }}",
    "a huge repeat": "{{ v * 10 ** 12 }}",
    "a huge list": "{{ [v] * 10 ** 12 }}",
    "a huge width": "{{ '%2000000000s' % v }}",
    "a huge indent": "{{ [[v]] | tojson(indent=10 ** 12) }}",
    "a doubling string": NAMESPACE + ENDLESS + "{% set ns.v = ns.v + ns.v %}{% endfor %}",
    "printing shared lists": SHARING + "{{ ns.v }}",
    "comparing shared lists": SHARING + "{% set a = ns.v %}" + SHARING + "{{ a == ns.v }}",
    "JSON of a list inside itself": CONTAINING + "{{ v | tojson }}",
    "comparing lists inside themselves": CONTAINING + "{{ v == w }}",
    "a deep list": NAMESPACE + PASSES + "{% set ns.v = [ns.v] %}{% endfor %}{{ ns.v }}",
    "deep filters": NAMESPACE + PASSES + "{% set ns.v = ns.v | select %}{% endfor %}"
    "{{ ns.v | list }}",
    "a chain of operators": "{{ " + "not " * 100000 + "1 }}",
    "a chain of filters": "{{ 1" + "|abs" * 100000 + " }}",
}  # fmt: skip


class Hostile(Limits):
    def test_each_is_refused(self) -> None:
        for name, template in HOSTILE.items():
            with self.subTest(name):
                self.refuses("", template, "-Dv=a", "--max-steps=3000000", "--max-memory=64M")


class Linear(Limits):
    BUDGET = ("--max-steps=20000000", "--max-memory=64M")

    def test_building_by_plus(self) -> None:
        for start, step in [
            ('""', "ns.v + 'ab'"),
            ('""', "ns.v ~ (i % 10) ~ ','"),
            ('""', "'中文' + ns.v"),
            ("[]", "ns.v + [i, i]"),
            ("[]", "[i, i] + ns.v"),
        ]:
            with self.subTest(step):
                body = "{% set ns.v = " + step + " %}{% set ns.w = ns.w + 'x' %}{% endfor %}"
                template = "{% set ns = namespace(v=v, w='') %}" + PASSES + body
                text = self.render(template + "{{ ns.v | length }}", f"-Dv:={start}", *self.BUDGET)
                self.assertEqual(text, "400000")

    def test_a_pass_gives_its_memory_back(self) -> None:
        body = "{% set own = namespace() %}{% set own.v = 'a' * 500 %}{% set ns.v = i %}"
        template = NAMESPACE + PASSES + body + "{% endfor %}{{ ns.v }}"
        self.assertEqual(self.render(template, "--max-memory=1M"), "199999")

    def test_indexing_a_long_string(self) -> None:
        body = "{% if s[i] == s[-1] and i < s | length %}.{% endif %}{% endfor %}"
        text = self.render("{% set s = '中文' * 100000 %}" + PASSES + body, *self.BUDGET)
        self.assertEqual(len(text), 100000)

    def test_keys_that_share_a_tag(self) -> None:
        letters = itertools.product(string.ascii_letters, repeat=3)
        self.write("d.json", json.dumps({"d": {f"k{a}{b}m{c}_k": 1 for a, b, c in letters}}))
        template = "{% for k in d %}{{ d[k] }}{% endfor %}"
        self.assertEqual(len(self.render(template, "d.json", *self.BUDGET)), 52**3)

    def test_large_templates(self) -> None:
        count = 20000
        variables = "".join(f"{{% set v{i} = {i} %}}{{{{ v{i} > -1 }}}}" for i in range(count))
        self.assertEqual(self.render(variables), "True" * count)
        branches = "".join(f"{{% elif n == {i} %}}{i}" for i in range(count))
        self.assertEqual(self.render("{% if 0 %}" + branches + "{% endif %}", "-Dn:=777"), "777")
        self.assertEqual(self.render("{{ " + "n + " * count + "0 }}", "-Dn:=1"), str(count))

    def test_unclosed_and_nested_tags(self) -> None:
        for piece in (
            "<set:task.a>",
            "<think>",
            "<no_escaping>",
            "|<|a(",
            "<hidden>",
            "` <answer>",
        ):
            with self.subTest(piece):
                reply = "x" + piece * 20000
                status = 0 if piece == "<think>" else 3
                result = self.result("reply", *self.BUDGET, stdin=reply, status=status)
                self.assertLessEqual(
                    sum(event["type"] == "error" for event in result["events"]), 100
                )


if __name__ == "__main__":
    unittest.main()
