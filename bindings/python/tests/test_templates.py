"""Environments, templates and Python's objects."""

import collections
import dataclasses
import datetime
import enum
import gc
import ipaddress
import itertools
import json
import os
import pickle
import resource
import shutil
import sqlite3
import sys
import tempfile
import unittest
import weakref
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path
from typing import Any

import cantrip
import jinja2
import markupsafe
from cantrip import Environment, Template

PROJECT = Path(__file__).resolve().parents[3]


class Role(str, enum.Enum):
    USER = "user"


@dataclasses.dataclass
class Person:
    name: str
    _secret: str = "hidden"

    @property
    def broken(self) -> str:
        raise ZeroDivisionError("mine")

    def greet(self, word: str = "hi") -> str:
        return f"{word} {self.name}"


Point = collections.namedtuple("Point", "x y")


def data() -> dict[str, Any]:
    database = sqlite3.connect(":memory:")
    database.row_factory = sqlite3.Row
    return {
        "d": {"a": [1, 2.5, None, True], "_id": 7, "items": "中", 3: (1, "x"), "big": 10**30},
        "p": Person("Ann"),
        "people": [Person("Bo"), Person("Ann")],
        "role": Role.USER,
        "point": Point(1, 2),
        "ordered": collections.OrderedDict(b=1, a=2),
        "one": {4},
        "numbers": (n * n for n in range(4)),
        "days": [datetime.date(2026, 3, 1), datetime.date(2025, 12, 1)],
        "price": Decimal("2.50"),
        "row": database.execute("SELECT 1 AS a").fetchone(),
        "hosts": [ipaddress.ip_address(f"10.0.0.{n}") for n in (10, 9)],
        "markup": markupsafe.Markup("<b>"),
    }


class Objects(unittest.TestCase):
    def test_they_read_as_in_jinja(self) -> None:
        for source in [
            "{{ d }} {{ d.a[1:] }} {{ d._id }} {{ d['items'] }} {{ d[3] }} {{ d.x is defined }}",
            "{% for k, v in d.items() %}{{ k }}={{ v }};{% endfor %}",
            "{{ 3 in d }} {{ d.get('z', 1) }} {{ p in people }}",
            "{{ d.a | tojson }} {{ d.a + [1] }} {{ d.a == [1, 2.5, none, true] }} {{ d[[1]] }}",
            "{{ p.name }} {{ p['name'] }} {{ p.greet() }} {{ p.greet(word='yo') }} {{ p.nope }}",
            "{{ people | sort(attribute='name') | map(attribute='name') | join }}",
            "{{ role }} {{ role.value }} {{ role == 'user' }} {{ {'user': 1}[role] }}",
            "{{ role in ['user'] }} {{ role in {'user': 1} }}",
            "{{ point.x }} {{ point[1] }} {{ point }} {{ point | list }}",
            "{{ ordered.keys() | list }} {{ ordered.a }} {{ ordered | dictsort }} {{ 4 in one }}",
            "{% for n in numbers %}{{ n }}{{ ',' if not loop.last }}{% endfor %}",
            "{{ days | min }} {{ days[0].strftime('%Y') }} {{ days[0] > days[1] }} {{ price > 2 }}",
            "{{ '<' + role }} {{ role is string }} {{ [role] | tojson }} {{ price | float }}",
            "{{ row.a }} {{ row['a'] }} {{ hosts | sort | first }}",
            "{{ (days + days) | unique | list }}",
            "{% do d.a.append(0) %}{{ (d | same).a }} {{ one }} {{ one | same }}",
            "{{ price }} {{ markup | e }} {{ markup + '<' }}",
            "{% set _ = d.a.append(5) %}{{ d.a }} {{ d.a | same }}",
        ]:
            ours, theirs = Environment(dialect="jinja"), jinja2.Environment(
                extensions=["jinja2.ext.do"]
            )
            ours.filters["same"] = theirs.filters["same"] = lambda value: value
            with self.subTest(source):
                expected = theirs.from_string(source).render(data())
                self.assertEqual(ours.from_string(source).render(data()), expected)

    def test_keys_of_any_kind_in_small_and_large_dicts(self) -> None:
        source = "{{ d.user }}|{{ d['é'] }}|{{ d[1] }}|{{ d[''] }}|{{ d.usex }}|{{ 'name' in d }}"
        others: dict[Any, int] = {f"key{number}": number for number in range(20)}
        for first in ("name", "é", 1, "", Role("user"), None):
            small: dict[Any, int] = {first: 1, "user": 2}
            for data in (small, small | others):
                wanted = jinja2.Template(source).render(d=data)
                self.assertEqual(Template(source, dialect="jinja").render(d=data), wanted)

    def test_records_of_one_shape_share_nothing_that_can_change(self) -> None:
        kept: list[Any] = []
        environment = Environment()
        environment.globals["keep"] = kept.extend
        source = "{% set same = [] %}{% do keep([{'a': same, 'b': 1}, {'a': same, 'b': true}]) %}"
        environment.from_string(source).render()
        self.assertEqual(repr(kept), "[{'a': [], 'b': 1}, {'a': [], 'b': True}]")
        self.assertIsNot(kept[0], kept[1])

    def test_what_is_private_is_out_of_reach(self) -> None:
        for path in ["p._secret", "p['__class__']", "p | attr('__dict__')", "numbers.gi_frame"]:
            self.assertEqual(Template("{{ (%s) is defined }}" % path).render(data()), "False")
        with self.assertRaisesRegex(cantrip.TemplateError, "lacks"):
            Template("{{ '{0._secret}'.format(p) }}").render(data())

    def test_data_is_never_changed(self) -> None:
        given = {"a": [1], "b": collections.defaultdict(list), "c": collections.OrderedDict(k=1)}
        source = "{% do a.append(2) %}{% do c.pop('k') %}{{ a }}{{ b.x }}{{ c | length }}"
        self.assertEqual(Template(source).render(given), "[1,2][]0")
        self.assertEqual(given, {"a": [1], "b": {}, "c": {"k": 1}})

    def test_data_that_a_callback_drops_stays_readable(self) -> None:
        given = {"rows": [str(number) * 50 for number in range(3)]}
        source = "{% set first = rows[1] %}{{ clear() or '' }}{{ first }}"
        self.assertEqual(Template(source).render(given, clear=given["rows"].clear), "1" * 50)

    def test_endless_data_meets_a_limit(self) -> None:
        loop: list[Any] = []
        loop.append(loop)
        limited = Environment(limits={"steps": 100000})
        for source in ["{{ loop | tojson }}", "{{ count | list }}"]:
            with self.assertRaises(cantrip.TemplateError):
                limited.from_string(source).render(loop=loop, count=itertools.count())

    def test_renders_inside_renders_end(self) -> None:
        template = Template("{% macro m(n) %}{{ m(n - 1) if n else f() }}{% endmacro %}{{ m(90) }}")

        def again() -> str:
            return template.render(f=again)

        self.assertRaises(RecursionError, again)

    def test_a_million_renders_leak_nothing(self) -> None:
        template, name = Template("{{ p.name }}{% for x in xs %}{{ x.k }}{% endfor %}"), "é" * 40
        given = {"p": {"name": name}, "xs": [{"k": 10**30}, {"k": (1,)}]}
        template.render(given)
        before = sys.getrefcount(name), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        blocks = sys.getallocatedblocks()
        for _ in range(1_000_000):
            template.render(given)
        self.assertEqual(sys.getrefcount(name), before[0])
        self.assertLess(sys.getallocatedblocks() - blocks, 100)
        self.assertLess(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before[1], 4096)


class Environments(unittest.TestCase):
    def folder(self, files: dict[str, str]) -> Path:
        folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, folder, ignore_errors=True)
        for name, text in files.items():
            (folder / name).write_text(text)
        return folder

    def test_the_workloads_give_jinjas_bytes(self) -> None:
        for path in (PROJECT / "bench/workloads").glob("*.jinja"):
            source, given = path.read_text("utf-8"), json.loads(
                path.with_suffix(".json").read_bytes()
            )
            expected = jinja2.Template(source).render(given)
            self.assertEqual(Template(source, dialect="jinja").render(**given), expected)

    def test_functions_of_your_own(self) -> None:
        environment = Environment()
        environment.filters["wrap"] = lambda text, by="*": f"{by}{text}{by}"
        environment.tests["long"] = lambda items: len(items) > 1
        template = environment.from_string(
            "{{ x | wrap(by='_') }} {{ 'ab' | map('upper') is long }}{{ g }}"
        )
        with self.assertWarnsRegex(cantrip.TemplateWarning, "<template>:1:60: .g. is undefined"):
            self.assertEqual(template.render(), "__ True")
        environment.globals = {"g": "!"}  # type: ignore[assignment]
        self.assertEqual((template.render(x=1), template.render(g="?")), ("_1_ True!", "__ True?"))

    def test_errors(self) -> None:
        with self.assertRaises(cantrip.TemplateSyntaxError) as caught:
            Environment().from_string("a\n中{{ 1 + }}", name="t")
        error = pickle.loads(pickle.dumps(caught.exception))
        self.assertEqual((error.name, error.line, error.column), ("t", 2, 9))
        self.assertIn("^", str(error))
        self.assertRaises(cantrip.UndefinedError, Template("{{ x }}", strict=True).render)
        self.assertRaises(cantrip.TemplateNotFound, Environment().get_template, "none")
        self.assertRaisesRegex(ZeroDivisionError, "mine", Template("{{ p.broken }}").render, data())
        self.assertEqual(Template("{{ s }}").render(s="\ud800"), "\ufffd")
        self.assertRaises(ValueError, Environment, dialect="django")
        self.assertRaises(AttributeError, setattr, Environment(), "trim_blocks", True)

    def test_loaders_see_a_change(self) -> None:
        sources = {"main": "<{% include 'part' %}>", "part": "1"}
        folder = self.folder(sources)
        loaders: list[Any] = [cantrip.DictLoader(sources), jinja2.DictLoader(sources)]
        loaders.append(cantrip.FileSystemLoader(folder))
        templates = [Environment(loader=loader).get_template("main") for loader in loaders]
        self.assertEqual([template.render() for template in templates], ["<1>"] * 3)
        (folder / "part").write_text(sources.setdefault("new", "22"))
        sources["part"] = "22"
        self.assertEqual([template.render() for template in templates], ["<22>"] * 3)

    def test_bundles_and_pickles_need_no_files(self) -> None:
        folder = self.folder(
            {"main": "<{% include 'a' %}>", "a": "{% include 'b' %}", "b": "{{ x | f }}"}
        )
        environment = Environment(loader=cantrip.FileSystemLoader(folder))
        environment.filters["f"] = abs
        bundle, pickled = environment.bundle(), pickle.dumps(environment.get_template("main"))
        self.assertEqual(environment.check("main")["inputs"], ["x"])
        shutil.rmtree(folder)
        self.assertEqual(pickle.loads(pickle.dumps(pickle.loads(pickled))).render(x=-1), "<1>")
        bundled = Environment(loader=cantrip.BundleLoader(bundle))
        self.assertEqual(bundled.list_templates(), ["a", "b", "main"])
        self.assertRaisesRegex(cantrip.BundleError, "filter 'f'", bundled.get_template, "b")
        bundled.filters["f"] = str
        self.assertEqual(bundled.get_template("main").render(x=-1), "<-1>")

    def test_threads_share_a_template(self) -> None:
        template = Template("{% for n in range(20) %}{{ f(x) }}{% endfor %}")
        with ThreadPoolExecutor(8) as pool:
            texts = pool.map(lambda x: template.render(x=x, f=lambda n: f"{n},"), range(2000))
            self.assertEqual(list(texts), [f"{x}," * 20 for x in range(2000)])

    def test_an_environment_in_a_cycle_is_collected(self) -> None:
        environment = Environment()
        environment.globals["template"] = environment.from_string("{{ 1 }}")
        environment.globals["template"].render()
        watcher = weakref.ref(environment)
        del environment
        gc.collect()
        self.assertIsNone(watcher())

    def test_fragments(self) -> None:
        fragments = cantrip.Fragments(builtin=self.folder({"10-a.md": "A {{x}}", "20-b.md": "B"}))
        self.assertEqual(fragments.compose({"x": "1"}).text.split(), ["A", "1", "B"])
        self.assertEqual(len(fragments.describe()), 2)


class DictsAndLists(unittest.TestCase):
    def test_they_give_what_their_json_gives(self) -> None:
        """Python's are read in place, by other code than the engine's own."""
        table = {f"k{number}": number for number in range(70)}
        del table["k0"], table["k7"], table["k69"]
        data = {"d": table, "e": {}, "xs": ["a", "é", 2**40, 1.5, ["b"], -3], "ns": [3, -1, 2]}
        sources = [
            "{{ d | first }} {{ d | last }} {{ d.items() | last }} {{ d.values() | first }}",
            "{{ e | last }} {{ e.items() | first }} {{ ('k1', 1) in d.items() }} {{ d.keys() }}",
            "{% for k, v in d.items() %}{{ loop.previtem }}{{ v }}{{ loop.nextitem }}{% endfor %}",
            "{% for v in d.values() %}{% do d.update(k9=0) %}{{ v }}{{ loop.last }}{% endfor %}",
            "{% set keys = d.keys() %}{% do d.pop('k1') %}{{ keys | first }} {{ keys | length }}",
            "{{ xs[1:] }} {{ xs[::-2] }} {{ xs[9:] }} {{ xs.count('é') }} {{ ns | sum }}",
            "{{ 'a' in xs }} {{ 'é' in xs }} {{ 'b' in xs }} {{ ['b'] in xs }} {{ 2.0 in ns }}",
            "{% do ns.append(9) %}{{ ns | max }} {{ 9 in ns }} {{ ns[2:] }} {{ ns | join }}",
        ]
        for source in sources:
            literals = "".join(f"{{% set {name} = {value!r} %}}" for name, value in data.items())
            expected = cantrip.Template(literals + source, dialect="jinja").render()
            with self.subTest(source):
                self.assertEqual(cantrip.Template(source, dialect="jinja").render(data), expected)


class Forks(unittest.TestCase):
    def test_children_draw_other_random_numbers(self) -> None:
        template = cantrip.Template("{{ range(10 ** 15) | random }}\n")
        template.render()
        reader, writer = os.pipe()
        for _ in range(2):
            if (child := os.fork()) == 0:
                os.write(writer, template.render().encode())
                os._exit(0)
            os.waitpid(child, 0)
        os.close(writer)
        with open(reader) as lines:
            self.assertEqual(len({*lines, template.render()}), 3)
