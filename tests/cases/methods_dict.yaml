- name: get has a default
  template: "{% set d = {'a': none, 1: 'x'} %}{{ d.get('a', 5) }} {{ d.get('b') }} {{ d.get('b', 5) }} {{ d.get(1.0) }} {{ d.get('items') }}"
  expect: "None None 5 x None"
- name: get refuses a list as the key
  template: "{{ {}.get([]) }}"
  error: "cannot be a key"
- name: get takes no names
  template: "{{ {}.get('a', default=1) }}"
  error: "no argument named 'default'"
- name: views print as Python's and cannot be indexed
  template: "{% set d = {'a': 1} %}{{ d.keys() }} {{ d.values() }} {{ d.items() }} {{ d.items()|length }} {{ d.keys()[0] is undefined }}"
  expect: "dict_keys(['a']) dict_values([1]) dict_items([('a', 1)]) 1 True"
- name: update takes a mapping or pairs, and then names
  template: "{% set d = {'a': 1} %}{{ d.update({'b': 2}, a=3) }} {% do d.update([('c', 4)]) %}{% do d.update(d) %}{{ d }}"
  expect: "None {'a': 3, 'b': 2, 'c': 4}"
- name: pop, popitem and setdefault
  template: "{% set d = {'a': 1, 'b': 2, 'c': 3} %}{{ d.pop('a') }} {{ d.pop('a', none) }} {{ d.popitem() }} {{ d.setdefault('b', 0) }} {{ d.setdefault('e') }} {{ d }}"
  expect: "1 None ('c', 3) 2 None {'b': 2, 'e': None}"
- name: pop needs the key or a default
  template: "{{ {'a': 1}.pop('b') }}"
  error: "no key 'b'"
- name: popitem needs an entry
  template: "{{ {}.popitem() }}"
  error: "empty"
- name: a copy survives clear
  template: "{% set c = d.copy() %}{% do d.clear() %}{% do d.update(z=0) %}{{ c }} {{ d }} {{ d.fromkeys('ab', 0) }}"
  data: {"d": {"a": 1}}
  expect: "{'a': 1} {'z': 0} {'a': 0, 'b': 0}"
- name: chat cannot change a mapping
  dialect: chat
  template: "{{ {}.update(a=1) }}"
  error: "may not change"
- name: a view can be searched, counted and picked from
  template: >-
    {{ 'a' in d.keys() }} {{ 1 in d.keys() }} {{ 1 in d.values() }} {{ 'b' not in d.keys() }}
    {{ d.items()|length }} {{ d.keys()|first }} {{ d.keys()|last }} {{ d.values()|first }}
    {% if {}.values() %}full{% else %}empty{% endif %}
  data: {d: {a: 1, b: 2}}
  expect: "True False True False 2 a b 1 empty"
- name: what is no mapping keeps its own method named keys
  template: "{% macro m() %}abc{% endmacro %}{% set n = namespace(keys=m) %}{{ 'b' in n.keys() }} {{ n.keys()|length }}"
  expect: "True 3"
- {name: a list has no keys to search, template: "{{ 1 in [1].keys() }}", error: "no method 'keys'"}
- name: the views of a large mapping from the data
  template: >-
    {% set keys = d.keys() %}{% set items = d.items() %}{{ 'z' in keys }} {{ '?' in keys }}
    {{ ('b', 1) in items }} {{ ('b', 2) in items }} {{ ['b', 1] in items }} {{ 'b' in items }}
    {{ keys|list|length }} {{ d.values()|sum }} {{ keys == d.keys() }}
    {% do d.update(b=5, new=1) %}{{ d.values()|sum }} {{ d.keys()|list|last }}
  data:
    d: {a: 0, b: 1, c: 0, d: 0, e: 0, f: 0, g: 0, h: 0, i: 0, j: 0, k: 0, l: 0, m: 0, "n": 0, o: 0, p: 0, q: 0,
        r: 0, s: 0, t: 0, u: 0, v: 0, w: 0, x: 0, "y": 0, z: 0, A: 0, B: 0, C: 0, D: 0, E: 0, F: 0, G: 0, H: 0}
  expect: "True False True False False False 34 1 True 6 new"
- name: a view follows its mapping
  template: >-
    {% set keys = d.keys() %}{% set items = d.items() %}{% set kept = d.values()|list -%}
    {% do d.update(a=3, b=2) %}{{ keys }} {{ items|last }} {{ keys|length }} {{ ('a', 3) in items }} {{ kept }}
  data: {d: {a: 1}}
  expect: "dict_keys(['a', 'b']) ('b', 2) 2 True [1]"
- name: a loop over a view sees new values, and its neighbours
  template: "{% for v in d.values() %}{% do d.update(b=9) %}{{ loop.previtem }}<{{ v }}>{{ loop.nextitem }} {% endfor %}"
  data: {d: {a: 1, b: 2}}
  expect: "<1>9 1<9> "
- name: a mapping cannot lose keys in a loop over its view
  template: "{% for k in d.keys()|select %}{{ d.pop(k) }}{% endfor %}"
  data: {d: {a: 1, b: 2}}
  error: changed size
- name: a large mapping serves as a queue, and its copy has the same entries
  template: >-
    {% set d = {}.fromkeys(range(50), 0) %}{% for i in range(200) %}{% do d.pop(i) %}{% do d.update({i + 50: i}) %}{% endfor -%}
    {% do d.pop(220) %}{% set c = d.copy() %}{% do c.pop(200) %}{% do c.update({7: 7}) -%}
    {{ d|first }} {{ d[249] }} {{ d[221] }} {{ 199 in d }} {{ c|first }} {{ c[7] }} {{ c[221] }} {{ c|length }}
  expect: "200 199 171 False 201 7 171 49"
- name: a key that does not equal itself leaves a large mapping whole
  template: >-
    {% set d = {}.fromkeys(range(40), 0) %}{% for i in range(500) %}{% do d.update({word|float: 1}) %}{% do d.popitem() %}{% endfor -%}
    {{ d|length }} {{ 39 in d }} {{ 40 in d }}
  data: {word: nan}
  expect: "40 True False"
