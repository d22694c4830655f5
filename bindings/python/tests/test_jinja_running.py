"""cantrip.jinja in a running program: waiting, threads, memory and modules.

Where Jinja2 does the same, a scenario runs on both libraries, and the two must agree.
"""

import asyncio
import contextlib
import contextvars
import decimal
import functools
import gc
import importlib
import random
import subprocess
import sys
import threading
import unittest
import weakref
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import cantrip
import jinja2
import zoo
from cantrip import jinja


class Both(unittest.TestCase):
    def same(self, program: Callable[[Any], object]) -> None:
        self.assertEqual(program(jinja), program(jinja2))

    def renders(self, source: str, **data: Any) -> None:
        self.same(
            lambda j: j.Environment(extensions=["jinja2.ext.do"]).from_string(source).render(data)
        )


class Waiting(Both):
    def awaited(self, source: str, **data: Any) -> None:
        self.same(lambda j: asyncio.run(j.Template(source, enable_async=True).render_async(data)))

    def test_a_sum_is_made_in_place(self) -> None:
        self.awaited("{% set start = [1] %}{{ [[2], (3,)] | sum(start=start) }}{{ start }}")
        self.awaited("{{ rows | sum('a.b', 0.5) }}", rows=[{"a": {"b": 1}}, {"a": {"b": 2}}])

    def test_attributes_items_calls_and_iterators_are_awaited(self) -> None:
        async def later(value: object) -> object:
            return await asyncio.sleep(0, value)

        class Account:
            balance = property(lambda self: later(5))

            def __getitem__(self, key: str) -> object:
                return later(key)

        async def rows() -> AsyncIterator[object]:
            for number in range(3):
                yield await later(number)

        source = (
            "{{ account.balance }}{{ account['a'] }}{{ later(1) }}"
            "{{ rows() | map('string') | join }}"
            "{% for row in rows() %}{{ row }}{{ loop.last }}{% endfor %}"
        )
        self.awaited(source, account=Account(), later=later, rows=rows)

    def test_a_macro_is_awaited_by_the_function_that_gets_it(self) -> None:
        async def twice(caller: Any) -> str:
            return str(await caller() + await caller())

        source = "{% call twice() %}{{ pause(0, 'a') }}{% endcall %}"
        self.awaited(source, twice=twice, pause=asyncio.sleep)

    def test_many_renders_wait_together_on_the_callers_thread(self) -> None:
        user: contextvars.ContextVar[int] = contextvars.ContextVar("user")
        template = jinja.Template("{{ meet() }}{{ user.get() }} {{ thread() }}", enable_async=True)

        async def main() -> list[str]:
            everyone, arrived = asyncio.Event(), []

            async def meet() -> str:
                arrived.append(1)
                if len(arrived) == 200:
                    everyone.set()
                await everyone.wait()
                return ""

            async def one(number: int) -> str:
                user.set(number)
                return await template.render_async(meet=meet, user=user, thread=threading.get_ident)

            return await asyncio.wait_for(asyncio.gather(*map(one, range(200))), 60)

        wanted = [f"{number} {threading.get_ident()}" for number in range(200)]
        self.assertEqual(asyncio.run(main()), wanted)

    def test_a_cancelled_render_ends_and_the_next_one_works(self) -> None:
        template = jinja.Template("{{ pause(seconds, 'done') }}", enable_async=True)

        async def main() -> str:
            with self.assertRaises(asyncio.TimeoutError):
                await asyncio.wait_for(template.render_async(pause=asyncio.sleep, seconds=99), 0.01)
            return await template.render_async(pause=asyncio.sleep, seconds=0)

        self.assertEqual(asyncio.run(main()), "done")
        self.assertEqual(template.render(pause=asyncio.sleep, seconds=0.001), "done")

    def test_a_render_that_has_ended_holds_none_of_its_data(self) -> None:
        class Row:
            size = 0

        for source in ("{{ row.size }}", "{{ 1 / row.size }}"):
            row = Row()
            watched = weakref.ref(row)
            with contextlib.suppress(ZeroDivisionError):
                asyncio.run(jinja.Template(source, enable_async=True).render_async(row=row))
            del row
            gc.collect()
            self.assertIsNone(watched())

    def test_another_task_is_refused_a_macro(self) -> None:
        async def call(macro: Any) -> object:
            return await macro()

        template = jinja.Template("{% macro m() %}{% endmacro %}{{ spawn(m) }}", enable_async=True)
        with self.assertRaisesRegex(TypeError, "thread or task"):
            template.render(spawn=lambda macro: asyncio.create_task(call(macro)))


class Threads(Both):
    def test_a_pool_is_refused_the_macro_of_a_render(self) -> None:
        def spread(macro: Any) -> list[str]:
            with ThreadPoolExecutor(4) as pool:
                return list(pool.map(macro, range(20)))

        template = jinja.Template("{% macro m(n) %}{{ n }}{% endmacro %}{{ spread(m) }}")
        self.assertRaisesRegex(TypeError, "thread or task", template.render, spread=spread)

    def test_threads_share_a_module(self) -> None:
        def program(j: Any) -> list[str]:
            source = "{% macro m(n) %}{{ [n] * 2 }}{{ rest(0.0001) }}{{ n }}{% endmacro %}"
            environment = j.Environment()
            environment.globals["rest"] = threading.Event().wait
            with ThreadPoolExecutor(4) as pool:
                return list(pool.map(environment.from_string(source).module.m, range(100)))

        self.same(program)


class Modules(Both):
    def test_the_top_level_runs_once_and_keeps_its_state(self) -> None:
        def program(j: Any) -> object:
            runs: list[int] = []
            template = j.Environment().from_string(
                "a{{ run(1) }}{% set seen = [] %}{% set _hidden = 1 %}"
                "{% macro note(x) %}{{ seen.append(x) or seen }}{% endmacro %}",
                {"run": runs.append},
            )
            module = template.module
            notes = [module.note(1), template.module.note([2]), module.seen]
            return notes, runs, str(module), hasattr(module, "_hidden"), module.note.arguments

        self.same(program)

    def test_a_macro_outlives_its_template_and_its_own_failure(self) -> None:
        macro = jinja.Template("{% macro m(n) %}{{ 6 // n }}{% endmacro %}").module.m
        gc.collect()
        self.assertRaises(ZeroDivisionError, macro, 0)
        self.assertEqual(jinja.Template("{{ m(2) }}").render(m=macro), "3")


class Memory(unittest.TestCase):
    def test_a_template_holds_few_of_a_generators_rows(self) -> None:
        class Row:
            id, name, price = 1, "1", decimal.Decimal(1)

        alive: weakref.WeakSet[Row] = weakref.WeakSet()
        most = 0

        def rows() -> Iterator[Row]:
            nonlocal most
            for _ in range(3000):
                alive.add(row := Row())
                most = max(most, len(alive))
                yield row

        sources = [
            "{% for row in rows %}{{ row.id }}{% endfor %}",
            "{% for row in rows | selectattr('id') if row.id %}{{ loop.last or 1 }}{% endfor %}",
            "{% for n, row in count(rows) %}{{ size([row, loop.previtem]) // 2 }}{% endfor %}",
            "{{ rows | join(attribute='name') }}",
            "{% autoescape true %}{{ rows | join(attribute='name') }}{% endautoescape %}",
            "{{ rows | map(attribute='name') | map('upper') | list | join }}",
            "{{ '1' * rows | sum('price') | int }}",
            "{{ (rows | max(attribute='name')).name * 3000 }}",
            "{{ rows | rejectattr('id') | first | default('1' * 3000) }}",
        ]
        waiting = functools.partial(jinja.Environment, enable_async=True)
        kinds: list[Any] = [jinja.Environment, cantrip.Environment, waiting]
        for kind in kinds:
            for source in sources:
                text = kind().from_string(source).render(rows=rows(), count=enumerate, size=len)
                self.assertEqual(text[:2999], "1" * 2999)
                self.assertLess(most, 200, source)

    def assert_collected(self, make: Callable[[Any], object]) -> None:
        class Owner:
            def method(self) -> str:
                """Says nothing."""
                return ""

        owner = Owner()
        setattr(owner, "part", make(owner.method))
        known = weakref.ref(owner)
        del owner
        gc.collect()
        self.assertIsNone(known())

    def test_a_cycle_through_a_template_is_collected(self) -> None:
        def template(method: Any) -> Any:
            environment = jinja.Environment()
            environment.filters["own"] = environment.globals["own"] = method
            return environment.from_string("{% set a = own %}{% macro m() %}{% endmacro %}")

        self.assert_collected(template)
        self.assert_collected(lambda method: template(method).module.m)
        self.assert_collected(lambda method: template(method).make_module({"b": method}))

    def test_a_cycle_through_an_open_reply_is_collected(self) -> None:
        def reply(method: Any) -> object:
            environment = cantrip.Environment()
            environment.commands["own"] = method
            return cantrip.Conversation(environment).begin(tools=[method])

        self.assert_collected(reply)


class Sharing(Both):
    def test_a_function_changes_or_keeps_the_templates_own_containers(self) -> None:
        def program(j: Any) -> str:
            kept: list[Any] = []
            source = (
                "{% set a = [1] %}{% set d = {'a': a, 'b': a} %}{{ fill(d) }}{{ a }}{{ d }}"
                "{% set b = [] %}{{ keep(b) }}{{ b.append(2) }}{{ kept }}{{ b + [3] }}{{ b[-1] }}"
                "{% set e = {} %}{{ keep(e) }}{{ e.update(k=1) }}{{ kept }}{{ e.k }}{{ 'k' in e }}"
                "{% for k, v in e.items() %}{{ k }}{{ v }}{% endfor %}{{ e | tojson }}{{ not e }}"
            )
            data = {"fill": lambda d: d["a"].append(d["a"] is d["b"]), "keep": kept.append}
            return str(j.Template(source).render(data, kept=kept))

        self.same(program)

    def test_the_order_of_lists_is_whatever_their_items_give(self) -> None:
        class Column:
            def __lt__(self, other: object) -> str:
                return "a condition"

        source = "{{ [1, [a]] < [1, [b]] }} {{ (a,) is lt((b,)) }} {{ [a] < [a, b] }}"
        self.renders(source, a=Column(), b=Column())

    def test_a_key_of_a_string_enum_is_found_by_its_string(self) -> None:
        source = (
            "{% set seen = {}.fromkeys(range(others)) %}{% do seen.update({role: 1}) %}"
            "{{ seen.user }}{{ seen['user'] }}{{ 'user' in seen }}{{ seen.copy().get('user') }}"
            "{% do seen.update(user=2, a=0, b=0, c=0, d=0, e=0) %}{{ seen }}{{ seen.pop('user') }}"
            "{{ [role, 'user'] | unique(true) | list }}{{ {'user': 1} == {role: 1} }}"
        )
        for others in (0, 40):
            self.renders(source, role=zoo.Speaker.USER, others=others)

    def test_an_integer_enum_is_an_integer_to_a_lists_methods(self) -> None:
        source = "{% set mine = [1, 2] %}{% do mine.sort(reverse=a) %}{{ mine.index(1, a) }}"
        self.renders(source, a=zoo.Level.HIGH)

    def test_markup_takes_in_an_object_as_markupsafe_does(self) -> None:
        source = "{{ ('{}{k}' | safe).format(a, k=a) }}{{ ('<x>' | safe).replace('x', b) }}"
        self.renders(source, a=zoo.Html(), b=zoo.Masked("open sesame"))

    def test_words_are_wrapped_as_this_release_of_python_does(self) -> None:
        self.renders("{% for n in range(1, 9) %}{{ 'ab c  defghij m' | wordwrap(n) }}|{% endfor %}")

    def test_a_list_finds_an_object_that_differs_from_itself(self) -> None:
        self.renders("{{ [1, a].index(a) }}{{ [a].count(a) }}", a=decimal.Decimal("nan"))

    def test_a_lazy_filter_stays_lazy_in_a_function(self) -> None:
        source = "{% set lazy = endless() | map('string') %}{{ next(lazy) }}{{ lazy | first }}"
        self.renders(source, endless=importlib.import_module("itertools").count, next=next)

    def test_half_of_a_surrogate_pair_comes_through(self) -> None:
        self.renders("{{ text }} {{ text | length }} {{ text | tojson }}", text="a\ud83d")

    def test_the_context_has_what_a_loop_has_set(self) -> None:
        look = jinja.pass_context(lambda context, name: context.get(name))
        source = (
            "{% set a = [1] %}{% for i in 'xy' %}{% set b = i %}"
            "{{ look('a').append(i) }}{{ look('b') }}{{ look('i') }}{% endfor %}{{ a }}"
        )
        self.renders(source, look=look)

    def test_a_filter_that_is_changed_later_reaches_templates_and_overlays(self) -> None:
        def program(j: Any) -> list[str]:
            environment = j.Environment()
            templates = [
                one.from_string("{{ a | upper }}") for one in (environment, environment.overlay())
            ]
            before = [template.render(a="x") for template in templates]
            environment.filters["upper"] = lambda text: text * 2
            environment.variable_start_string = "[["
            return before + [template.render(a="x") for template in templates]

        self.same(program)

    def test_random_follows_pythons_seed(self) -> None:
        def program(j: Any, source: str = "{{ range(999) | random }}{{ letters | random }}") -> str:
            random.seed(5)
            return str(j.Template(source).render(letters="abcdefgh"))

        self.same(program)
        self.assertEqual(program(jinja, "{{ lipsum(1) }}"), program(jinja, "{{ lipsum(1) }}"))


class Guards(unittest.TestCase):
    def test_pythons_machinery_is_out_of_reach_on_every_path(self) -> None:
        class Text(str):
            pass

        uses = [
            "x.__class__",
            "x['__class__']",
            "x | attr('__class__')",
            "[x] | map(attribute='__class__') | first",
            "{}.__class__",
            "'{0.__class__}'.format(x)",
            "text.format(x)",
            "bound(x)",
            "kind.format('{0.__class__}', x)",
            "stream.gi_frame.f_globals",
        ]
        holder = type("Holder", (), {"bound": "{0.__class__}".format})
        data = {"x": holder(), "text": Text("{0.__class__}"), "kind": str}
        for use in uses:
            template = jinja.Template("{{ %s }}" % use.replace("bound", "x.bound"))
            with self.assertRaises(jinja.exceptions.SecurityError, msg=use):
                template.render(data, stream=(one for one in "a"))

    def test_a_sandboxed_template_is_not_run_by_a_plain_one(self) -> None:
        inner = jinja.sandbox.SandboxedEnvironment().from_string("{{ x._secret }}")
        with self.assertRaisesRegex(jinja.TemplateRuntimeError, "another sandbox"):
            jinja.Template("{% include inner %}").render(inner=inner, x=self)

    def test_a_string_in_place_of_a_loader_or_a_template_teaches(self) -> None:
        text: Any = "prompts"
        for make in (cantrip.Environment, jinja.Environment):
            self.assertRaisesRegex(TypeError, r"FileSystemLoader\('prompts'\)", make, loader=text)
        self.assertRaisesRegex(TypeError, "FileSystemLoader", jinja.ChoiceLoader, [text])
        self.assertRaisesRegex(
            TypeError, "from_string", jinja.Environment().get_template, "{{ a }}"
        )
        conversation = cantrip.Conversation()
        self.assertRaisesRegex(TypeError, "from_string", conversation.render, text)
        self.assertRaisesRegex(TypeError, "from_string", conversation.trace, text)
        self.assertRaisesRegex(TypeError, "takes an Environment", cantrip.Conversation, text)

    def test_it_needs_neither_jinja2_nor_greenlet(self) -> None:
        program = """if True:
            import asyncio, sys
            sys.modules.update(jinja2=None, markupsafe=None, greenlet=None)
            from cantrip import jinja
            async def now(): return "<"
            template = jinja.Template("{{ wait() }}", enable_async=True, autoescape=True)
            print(template.render(wait=now))
            try: template.render(wait=lambda: asyncio.sleep(0))
            except RuntimeError as error: print(error)
            try: jinja.Template("{{ a.b }}").render()
            except jinja.UndefinedError as error: print(error)
        """
        done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
        self.assertRegex(done.stdout, r"^&lt;\n.*cantrip\[async\].*\n'a' is undefined", done.stderr)
