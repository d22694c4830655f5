"""A seeded property test: cantrip.jinja follows Jinja2's own rules for constant expressions.

Those rules show only where autoescaping is on or is a variable, so each case is in such a place.
"""

import itertools
import os
import random
import unittest
from typing import Any

import jinja2
import jinja2.sandbox
from cantrip import jinja
from cantrip.jinja import sandbox

LEAVES = ["'<'", "'<b>' | safe", "'<b>' | safe", "''", "none", "1", "true", "text", "no", "same(1)"]
# Each E is another expression.
FORMS = """
E ~ E ; E ~ E ; E ~ E ~ E ; E + E ; -E ; E * 2 ; [E, E] ; [E, E][1] ; {'k': E}.k ; E and E ; E or E
not E ; E if E else E ; E if E ; 2 < 1 < E ; E == E ; E is string ; E | upper
E | d(E, boolean=true) ; [E, E] | join ; [E] | first ; [E] | select | list ; E | same
E | with_context ; same(E)
""".strip()
PLACES = [
    "{{ E }}",
    "a{{ E }}<{{ E }}",
    "{% set v = E %}{{ v }}",
    "{% for v in [E] %}{{ v }}{{ true and loop.index }}{% endfor %}",
    "{% filter replace('b', E) %}b{{ E }}{% endfilter %}",
]
BLOCKS = ["false", "true", "no", "text"]


def environment(library: Any, kind: tuple[Any, ...]) -> Any:
    escapes, finalize, variety = kind
    finalizers = {
        "none": None,
        "plain": lambda value: "<nil>" if value is None else value,
        "environment": library.pass_environment(lambda _, value: [value]),
        "context": library.pass_context(lambda _, value: [value]),
    }
    boxed = jinja2.sandbox if library is jinja2 else sandbox
    made = (boxed.SandboxedEnvironment if variety == "sandbox" else library.Environment)(
        autoescape=escapes, finalize=finalizers[finalize], enable_async=variety == "async"
    )
    made.intercepted_binops = made.intercepted_unops = frozenset("+")
    made.globals["same"] = made.filters["same"] = lambda value: value
    made.filters["with_context"] = library.pass_context(lambda _, value: value)
    return made


def fill(chance: random.Random, form: str, depth: int) -> str:
    def expression() -> str:
        if depth == 0 or chance.random() < 0.3:
            return f"({chance.choice(LEAVES)})"
        inner = chance.choice(FORMS.replace("\n", " ; ").split(" ; "))
        return f"({fill(chance, inner, depth - 1)})"

    first, *rest = form.split("E")
    return first + "".join(expression() + part for part in rest)


def outcome(made: Any, source: str) -> str | None:
    try:
        return str(made.from_string(source).render(text="<i>", no=False))
    except Exception:
        return None


class Constants(unittest.TestCase):
    def test_any_expression_prints_as_in_jinja2(self) -> None:
        chance = random.Random(int(os.environ.get("CANTRIP_SEED", 1)))
        count = int(os.environ.get("CANTRIP_CASES", 1500))
        finalizers = ["none", "plain", "environment", "context"]
        kinds = list(itertools.product([False, True], finalizers, ["plain", "sandbox", "async"]))
        pairs = {kind: [environment(one, kind) for one in (jinja, jinja2)] for kind in kinds}
        differences, texts = [], 0
        for _ in range(count):
            kind, source = chance.choice(kinds), fill(chance, chance.choice(PLACES), 2)
            for setting in chance.sample(BLOCKS, chance.randrange(3)):
                source = f"{{% autoescape {setting} %}}{source}{{% endautoescape %}}"
            ours, theirs = (outcome(one, source) for one in pairs[kind])
            texts += ours is not None
            if ours != theirs:
                differences.append(f"{kind}: {source} gave {ours!r}, and not {theirs!r}")
        self.assertFalse(len(differences), "\n" + "\n".join(differences))
        self.assertGreater(texts, count // 2)

    def test_without_the_optimizer_only_what_is_printed_is_constant(self) -> None:
        source = "{% set v = '<b>' | safe ~ '<' %}{{ v }} {{ '<b>' | safe ~ '<' }}"
        ours, theirs = (
            library.Template(source, autoescape=True, optimized=False).render()
            for library in (jinja, jinja2)
        )
        self.assertEqual(ours, theirs)

    def test_a_setting_that_would_have_to_be_worked_out_is_refused(self) -> None:
        with self.assertRaisesRegex(jinja.TemplateSyntaxError, "a literal or a variable"):
            jinja.Template("{% autoescape not false %}{% endautoescape %}")
