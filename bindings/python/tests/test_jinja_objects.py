"""A seeded property test: on any object, cantrip.jinja gives what Jinja2 gives.

Each case applies an operation, or two in a row, to objects of the zoo, in one kind of environment.
CANTRIP_CASES and CANTRIP_SEED in the process's environment ask for more cases, or for others.
"""

import asyncio
import importlib
import os
import random
import re
import unittest
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import jinja2
import jinja2.sandbox
import zoo
from cantrip import jinja

# A is the subject. B is another object, and is not always there.
OPERATIONS = """
A ; A.name ; A.x ; A._id ; A.value ; A.broken ; A.real ; A.nope ; A.nope.nope ; A['name'] ; A['x']
A[0] ; A[-1] ; A[B] ; A[1:] ; A[::-1] ; A[:B] ; A.0 ; A.greet(B) ; A.greet(whom=B) ; A.top()
A.get('name') ; A.get(B, 0) ; A.items() | list ; A.keys() | list ; A.upper() ; A.split()
A.format(B) ; A.append(B) ; A.pop() ; A.count(B) ; A.index(B) ; A.encode() ; A() ; A(B, k=[B])
echo(*A) ; echo(**A) ; echo([A], {'k': B}) ; dict(A) ; dict(k=A) ; namespace(v=A).v
range(A) | list
A + B ; A - B ; A * B ; A / B ; A // B ; A % B ; A ** 2 ; -A ; +A ; A ~ B ; A + 1 ; 2 * A ; 'a' + A
A == B ; A != B ; A < B ; A <= B ; A > B ; A >= 1 ; A == 'user' ; A == 1 ; 0 < A < 2
A in B ; A not in B ; 'name' in A ; A in ['user', 1] ; A in {'user': 1, 1: 2} ; A in 'a user'
not A ; A and B ; A or B ; 1 if A else 2 ; 1 if A == B else 2 ; 1 if A != 'user' ; [A, B] ; (A,)
{'k': A} ; {'user': 1, 1: 2}[A] ; ['a', 'b'][A] ; 'abc'[A:] ; [A] == [B] ; {A: 1}
{(1, 'a'): 3}.get(A) if A is sequence and A | length == 2 and A[1] is string
'%s' % A ; '%s %r' % (A, B) ; '%d' % A ; '%.1f' % (A,) ; '%(name)s' % A ; '%5s' | format(A)
'{}'.format(A) ; '{!r} {!s}'.format(A, B) ; '{:>6}'.format(A) ; '{:.1%}'.format(A)
'{0.name}'.format(A) ; '{0[name]}'.format(A) ; '{0._id}'.format(A) ; '{name}'.format_map(A)
', '.join(A) ; ', '.join([A, 'b']) ; 'a user'.split(A) ; 'user'.startswith(A) ; 'a'.center(A)
'user'.replace(A, 'x') ; A | abs ; A | attr('name') ; A | attr('_id') ; A | batch(2) | list
[1, 2, 3] | batch(2, A) | list ; A | capitalize ; A | center(20) ; A | default(B) ; A | d(1, true)
A | dictsort ; A | dictsort(by='value') ; A | e ; A | filesizeformat ; A | first ; A | float
A | forceescape ; A | format(B) ; A | groupby('x') ; A | groupby('name') | map('first') | list
A | indent(2, true) ; A | int ; A | int(B) ; A | items | list ; A | join(', ') ; [1, 2] | join(A)
[A, B] | join('<') ; A | join(attribute='name') ; A | last ; A | length ; A | list ; A | lower
A | map('upper') | list ; A | map(attribute='name') | list ; [A] | map(attribute='_id') | list
[A, B] | map(attribute='x', default=0) | list ; A | max ; [A, B] | min ; A | max(attribute='x')
A | pprint ; [A] | pprint ; A | reject | list ; A | rejectattr('x', 'odd') | list
A | replace('e', B) ; 'user' | replace(A, '<') ; A | reverse | list ; A | round
A | round(1, 'ceil')
A | safe ; A | select('eq', B) | list ; A | selectattr('name') | list ; A | slice(2) | list
A | sort ; [A, B] | sort ; A | sort(attribute='name,x') ; A | string ; A | striptags ; A | sum
[A, B] | sum ; A | sum('x') ; A | title ; A | tojson ; {'k': [A]} | tojson ; A | trim
A | truncate(5, leeway=0) ; A | unique | list ; [A, B, 1, 'user'] | unique | list ; A | upper
A | urlencode ; {'k': A} | urlencode ; A | urlize ; A | wordcount ; A | wordwrap(4) ; A | xmlattr
{'k': A} | xmlattr ; A | own ; A | own(B) ; A is own
A is boolean ; A is callable ; A is defined ; A is divisibleby(2) ; A is eq(B) ; A is escaped
A is even ; A is false ; A is float ; A is ge(B) ; A is in(B) ; A is integer ; A is iterable
A is lower ; A is lt(B) ; A is mapping ; A is ne(B) ; A is none ; A is number ; A is odd
A is sequence ; A is string ; A is undefined ; A is upper ; 1 if A is string else 2
1 if A is defined else 2 ; A is sameas(B) ; A is sameas(A) ; A.values() ; A.keys() ; A.items()
A.keys() - B ; B in A.items() ; A.keys() == B ; A.keys().isdisjoint(B) ; echo(A.values()) ; A[::2]
[[A] < [B]] ; [[1, (A,)] >= [1, (B,), 2]] ; [[A] is gt([B])] ; [A, B].index(A) ; [A, B].count(A)
[A] | sum(start=B) ; A | sum('x', B) ; 'a user'.rpartition(A) ; 'abc'.translate(A)
('a\\nb' | safe).translate({97: A}) ; 'a'.maketrans({A: 1}) ; 'a\\nb' | safe | indent(A)
[1, '<'] | tojson(A) if A is string ; 'one two three' | truncate(12, leeway=0, end=A)
[1, 2] | sort(A) ; {1: 2, 3: 4} | dictsort(reverse=A) ; 'a\\nb'.splitlines(A)
[3, 1].index(1, A) ; {A: 1}.user ; ('{}' | safe).format(A)
{A: 1, 'user': 2, range(1, 4): 3} ; {(A, 1): 1, ('user', 1): 2, (B, 1): 3} ; {'USER': 1}.get(A)
(range(40) | list + ['user', A, (1, 'a'), B]) | unique(true) | list
"""
STATEMENTS = [
    "{% for v in A %}{{ v }}{{ loop.index }}{{ loop.last }}{% else %}none{% endfor %}",
    "{% for v in A if v %}{{ loop.previtem }}{{ loop.nextitem }}{{ loop.length }}{% endfor %}",
    "{% for k, v in A %}{{ k }}={{ v }}{% endfor %}",
    "{% for k, v in A.items() %}{{ k }}={{ v }}{% endfor %}",
    "{% set k, v = A %}{{ k }}={{ v }}",
    "{% macro m(v, w) %}{{ v }}{{ w }}{% endmacro %}{{ m(A) }}",
    "{% set mine = [] %}{{ mine.append(A) }}{{ fill(mine) }}{{ mine.append(1) }}{{ mine }}",
    "{% for v in A %}{% if v == B %}{% break %}{% endif %}{{ v }}{% else %}none{% endfor %}",
    "{% for v in A %}{% if v != 1 %}{% continue %}{% endif %}{% else %}none{% endfor %}",
    "{% set view = A.items() %}{{ A.update(k=B) }}{{ view }}{{ view | last }}",
    "{% set mine = {'k': A} %}{% set view = mine.values() %}{{ mine.update(k=B) }}{{ view }}",
    "{% for k, v in A.items() %}{{ A.update(x=B) }}{{ v }}{{ loop.previtem }}{% endfor %}",
    "{% for k in A.keys() %}{{ A.pop(k) }}{% endfor %}",
    "{% set d = {'user': 0} %}{% for i in range(40) %}{% do d.update({i: i}) %}{% endfor %}"
    "{{ d.get(A) }}{{ d.setdefault(B) }}{{ d.pop(A, 0) }}{{ d.pop(0) }}{{ B in d }}{{ d.user }}",
    "{% set mine = A %}{{ mine is sameas(mine) }}{{ [mine][0] is sameas(B) }}",
    "{% set mine = {'k': [A]} %}{{ fill(mine.k) }}{{ mine }}{{ mine.k | length }}",
]
# The rows of "What differs" in docs/python.md that these cases can meet.
LISTED_ERRORS = re.compile(
    "integer overflow|unhashable type|must be a string, not object|the format asks for|sameas"
)
# Jinja2's immutable sandbox has refused `pop` since 3.1.5.
SANDBOX_ALLOWS_POP = not jinja2.sandbox.modifies_known_mutable([], "pop")
ADDRESS = re.compile(r" at 0x[0-9a-f]+", re.IGNORECASE)


def _sandbox(library: Any) -> Any:
    return importlib.import_module(f"{library.__name__}.sandbox")


def _careful(library: Any) -> Any:
    class Careful(_sandbox(library).SandboxedEnvironment):  # type: ignore[misc]
        def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
            return attr not in ("x", "upper") and super().is_safe_attribute(obj, attr, value)

    return Careful()


def _silent(library: Any) -> Any:
    class Silent(library.Undefined):  # type: ignore[misc]
        def _fail_with_undefined_error(self, *args: Any, **kwargs: Any) -> str:
            return ""

    return library.Environment(undefined=Silent)


KINDS: dict[str, Callable[[Any], Any]] = {
    "plain": lambda library: library.Environment(),
    "strict": lambda library: library.Environment(undefined=library.StrictUndefined),
    "chainable": lambda library: library.Environment(undefined=library.ChainableUndefined),
    "escaping": lambda library: library.Environment(autoescape=True),
    "finalizing": lambda library: library.Environment(finalize=lambda value: [value]),
    "async": lambda library: library.Environment(enable_async=True),
    "sandbox": lambda library: _sandbox(library).SandboxedEnvironment(),
    "immutable": lambda library: _sandbox(library).ImmutableSandboxedEnvironment(),
    "careful": _careful,
    "silent": _silent,
}


def make_environment(kind: str, library: Any) -> Any:
    environment = KINDS[kind](library)
    environment.add_extension("jinja2.ext.loopcontrols")
    environment.add_extension("jinja2.ext.do")
    environment.filters["own"] = lambda value, other=None: [other, value]
    environment.tests["own"] = lambda value: isinstance(value, (str, int))
    environment.globals.update(echo=zoo.FOREIGN["echo"](), fill=lambda items: items.append("new"))
    return environment


def cases(seed: int, count: int) -> Iterator[tuple[str, str, list[str]]]:
    """The kind of environment, the source, and the objects that it names."""
    chance = random.Random(seed)
    operations = [one for line in OPERATIONS.split("\n") if line for one in line.split(" ; ")]
    everything = [*zoo.FOREIGN, *zoo.NATIVE, *zoo.NATIVE, "missing"]
    for _ in range(count):
        names = [chance.choice(everything), chance.choice(everything)]
        source = "{{ %s }}" % chance.choice(operations)
        if chance.random() < 0.1:
            source = chance.choice(STATEMENTS)
        if chance.random() < 0.3:
            source = source.replace("A", f"({chance.choice(operations)})")
        source = source.replace("A", names[0]).replace("B", names[1])
        yield chance.choice(list(KINDS)), source, names


def outcome(environment: Any, source: str, names: list[str], loop: Any) -> str | Exception:
    makers = zoo.NATIVE | zoo.FOREIGN
    data = {name: makers[name]() for name in names if name in makers}
    try:
        template = environment.from_string(source)
        if environment.is_async:
            text = loop.run_until_complete(template.render_async(data))
        else:
            text = template.render(data)
    except Exception as error:
        return error
    # What the template has done to its data counts too.
    return ADDRESS.sub("", f"{text} {data}")


def agree(ours: str | Exception, theirs: str | Exception) -> bool:
    if isinstance(ours, str):
        return ours == theirs
    if SANDBOX_ALLOWS_POP and "access to attribute 'pop'" in str(ours):
        return True
    return isinstance(theirs, Exception) or bool(LISTED_ERRORS.search(str(ours)))


class Objects(unittest.TestCase):
    def test_any_operation_on_any_object_agrees_with_jinja2(self) -> None:
        seed = int(os.environ.get("CANTRIP_SEED", 1))
        count = int(os.environ.get("CANTRIP_CASES", 6000))
        pairs = {kind: [make_environment(kind, one) for one in (jinja, jinja2)] for kind in KINDS}
        loop = asyncio.new_event_loop()
        self.addCleanup(loop.close)
        differences, texts = [], 0
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for kind, source, names in cases(seed, count):
                ours, theirs = (outcome(one, source, names, loop) for one in pairs[kind])
                texts += isinstance(ours, str)
                if not agree(ours, theirs):
                    differences.append(f"{kind}: {source} gave {ours!r}, and not {theirs!r}")
        self.assertFalse(len(differences), "\n" + "\n".join(differences))
        self.assertGreater(texts, count // 3)
