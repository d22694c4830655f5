- name: branches are tried in order
  template: "{% for n in range(4) %}{% if n == 0 %}a{% elif n < 2 %}b{% elif n in (2, 9) %}c{% else %}d{% endif %}{% endfor %}"
  expect: abcd
- name: a colon may end a block's head
  template: "{% if 1: %}a{% else: %}b{% endif %}{% for x in 'c': %}{{ x }}{% endfor %}"
  expect: ac
- name: print takes several values
  template: "{% print 1, 'a' %}{% print %}"
  expect: 1a
- name: set unpacks, also into a namespace
  template: "{% set a, (b, c) = 1, 'xy' %}{% set ns = namespace() %}{% set ns.v = c %}{{ a }}{{ b }}{{ ns.v }}"
  expect: 1xy
- name: unpacking checks the count
  template: "{% set a, b = [1, 2, 3] %}"
  error: too many values to unpack
- name: a value may read the variable that it replaces
  template: "{% set x = 0 %}{% set y = 5 %}{% set y = x or y %}{% set y = [y, y + 1] if y else x %}{{ y }}"
  expect: "[5, 6]"
- name: with evaluates its values outside
  template: "{% set a = 1 %}{% with a = 2, b = a %}{{ a }}{{ b }}{% endwith %}{{ a }}{{ b }}"
  expect: "211"
- name: a name set later hides the data from inner scopes before it
  template: "{% for _ in [0] %}[{{ x }}]{% endfor %}{% set x = 2 %}{{ x }}"
  data: {x: 1}
  expect: "[]2"
- name: a name set in a branch does not
  template: "{% for _ in [0] %}[{{ x }}]{% endfor %}{% if true %}{% set x = 2 %}{% endif %}{{ x }}"
  data: {x: 1}
  expect: "[1]2"
- name: a loop's filter sees what the body has changed
  template: "{% set ns = namespace(done=false) %}{% for n in range(5) if not ns.done %}{{ loop.index }}{% set ns.done = n == 1 %}{% endfor %}"
  expect: "12"
- name: the loop object looks around, also in a lazy source
  template: "{% for n in [1, 2, 3] | select %}{{ loop.previtem }}<{{ n }}>{{ loop.nextitem }}/{{ loop.revindex }} {% endfor %}"
  expect: "<1>2/3 1<2>3/2 2<3>/1 "
- name: the loop object can be kept and passed
  template: "{% macro at(l) %}{{ l.index }}{% endmacro %}{% for a in 'xy' %}{% set outer = loop %}{% for b in 'p' %}{{ at(outer) }}{{ loop }}{% endfor %}{% endfor %}"
  expect: "1<LoopContext 1/1>2<LoopContext 1/1>"
- name: cycle and changed
  template: "{% for n in [1, 1, 2] %}{{ loop.cycle('a', 'b') }}{{ '!' if loop.changed(n) }}{% endfor %}"
  expect: a!ba!
- name: a recursive loop knows its depth, and has an else
  template: "{% for n in tree recursive %}{{ loop.depth }}{{ n.v }}({{ loop(n.kids) }}){% else %}-{% endfor %}"
  data: {tree: [{v: a, kids: [{v: b, kids: []}]}]}
  expect: 1a(2b(-))
- name: only a recursive loop can be called
  template: "{% for n in [1] %}{{ loop([]) }}{% endfor %}"
  error: recursive
- name: else runs only when there was nothing to loop over
  template: "{% for n in [1] %}{% break %}{% else %}none{% endfor %}."
  expect: .
  deviates: Jinja2 runs else if no pass reached the end of the body
- name: break drops an unfinished capture
  template: "{% for n in [1, 2] %}{{ n }}{% set s %}lost{% break %}{% endset %}{% endfor %}."
  expect: "1."
- name: a loop sees items that it appends to the data
  template: "{% for n in xs %}{{ n }}{% if n < 3 %}{% do xs.append(n + 1) %}{% endif %}{% endfor %}{{ xs }}"
  data: {xs: [1]}
  expect: 123[1, 2, 3]
- name: a mapping may not grow during its loop
  template: "{% for k in d %}{% do d.update(new=1) %}{% endfor %}"
  data: {d: {a: 1}}
  error: changed size
- name: what a pass stores outlives the memory that it gives back
  template: >-
    {% set ns = namespace(kept=[]) %}{% set d = {} %}{% for n in range(60) %}{% set junk = 'x' * 2000 ~ n %}
    {%- if n % 25 == 0 %}{% set ns.kept = ns.kept + [junk[-3:]] %}{% do d.update({n: junk[-2:]}) %}{% endif %}
    {%- endfor %}{{ ns.kept }}{{ d }}
  expect: "['xx0', 'x25', 'x50']{0: 'x0', 25: '25', 50: '50'}"
- name: strings and lists that share a buffer keep their own ends
  template: >-
    {% set a = s + 'b' + 'c' %}{% set b = a + 'd' %}{% set c = b + 'e' %}{% set d = b + 'f' %}{{ a, b, c, d }}
    {% set x = [1] + [2] + [3] %}{% set y = x + [4] %}{% set z = x + [5] %}{% do x.append(6) %}{% do y.pop(0) %}{{ x, y, z }}
  data: {s: a}
  expect: "('abc', 'abcd', 'abcde', 'abcdf') ([1, 2, 3, 6], [2, 3, 4], [1, 2, 3, 5])"
- name: a macro outlives the call that defined it
  template: "{% set ns = namespace() %}{% macro make(word) %}{% macro say() %}{{ word }}{% endmacro %}{% set ns.f = say %}{% endmacro %}{{ make('a' * 3) }}{% set other = 'b' * 3 %}{{ ns.f() }}"
  expect: aaa
- name: varargs and kwargs
  template: "{% macro f(a) %}{{ a }}{{ varargs }}{{ kwargs }}{% endmacro %}{{ f(1, 2, k=3) }} {{ f.arguments }} {{ f.catch_kwargs }} {{ f }}"
  expect: "1(2,){'k': 3} ('a',) True <Macro 'f'>"
- name: a call block has parameters of its own
  template: "{% macro each(xs) %}{% for x in xs %}{{ caller(x) }}{% endfor %}{% endmacro %}{% call(n, pad='.') each([1, 2]) %}{{ n }}{{ pad }}{% endcall %}"
  expect: 1.2.
- name: an undefined argument does not take the default
  template: "{% macro f(a='d') %}[{{ a }}]{% endmacro %}{{ f(gone) }}{{ f() }}"
  expect: "[][d]"
- name: autoescape follows its blocks, and macros and captures are safe
  template: "{% autoescape on %}{% macro m() %}<{{ s }}>{% endmacro %}{% set c %}<{{ s }}>{% endset %}{{ m() }}{{ c }}{% endautoescape %}{{ s }}"
  data: {s: "&", "on": true}
  expect: <&amp;><&amp;>&
- name: strict mode refuses to print, test or loop over what is undefined
  template: "{{ gone is defined }}{{ 1 if false }}{% if gone %}{% endif %}"
  options: [strict]
  error: "1:44: error: 'gone' is undefined"
- name: no word is reserved
  template: "{% set if = 1 %}{% set in = {'is': 2, 'not': 3} %}{{ if if if else 0 }}{{ in.is }}{{ in.not }}{{ dict(or=4).or }}"
  expect: "1234"
- name: literals
  template: "{{ 0b11, 0o17, 0xFF, 1_000, 1e3, 2.5E-1, 99999999999999999999, -9223372036854775808, rows.0.1 }} {{ '\\N{GREEK SMALL LETTER PI}\\N{CJK UNIFIED IDEOGRAPH-4E2D}\\q' }}"
  data: {rows: [[1, 2]]}
  expect: (3, 15, 255, 1000, 1000.0, 0.25, 99999999999999999999, -9223372036854775808, 2) π中\q
- name: integer overflow is an error
  template: "{{ n * n }}"
  data: {n: 4294967296}
  error: overflow
  deviates: Python's integers have no bound
- name: division of large integers rounds once
  template: "{{ 9007199254740993 / 3 }} {{ n == n + 0.0 }} {{ 10000000000000000000000 > 1e21 }}"
  data: {n: 9007199254740993}
  expect: 3002399751580331.0 False True
- name: braces inside an expression do not end it
  template: "{{ {'a': {'b': 1}} }}"
  expect: "{'a': {'b': 1}}"
- name: a list inside itself prints as Python prints it
  template: "{% set xs = [] %}{% do xs.append(xs) %}{{ xs }}"
  expect: "[[...]]"
- name: a large mapping finds, drops and orders its keys
  template: "{% set d = {} %}{% for n in range(40) %}{% do d.update({n: n, 'k' ~ n: n}) %}{% endfor %}{% do d.pop(3) %}{{ d[39.0] }} {{ d.k7 }} {{ 3 in d }} {{ (d | list)[5:8] }}"
  expect: "39 7 False ['k2', 'k3', 4]"
- name: a long string is indexed by code point, in any order
  template: "{% set s = 'aé中😀' * 200 %}{{ s[799] }}{{ s[401] }}{{ s[398] }}{{ s[100] }}{{ s[-2] }}{{ s[797:900] }}{{ s | length }}"
  expect: 😀é中a中é中😀800
