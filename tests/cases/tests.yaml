- name: each type test picks its values
  template: "{% for t in ['defined', 'undefined', 'none', 'boolean', 'true', 'false', 'integer', 'float', 'number', 'string', 'mapping', 'sequence', 'iterable', 'callable'] %}{% for v in [missing, none, true, 0, 1.5, 'a', [], {}, range(0), {}.keys(), []|select, namespace(), range] %}{{ [v]|select(t)|list|length }}{% endfor %} {{ t }}\n{% endfor %}"
  expect: |
    0111111111111 defined
    1000000000000 undefined
    0100000000000 none
    0010000000000 boolean
    0010000000000 true
    0000000000000 false
    0001000000000 integer
    0000100000000 float
    0011100000000 number
    0000010000000 string
    0000000100000 mapping
    1000011110000 sequence
    1000011111100 iterable
    1000000000001 callable
- name: odd and even follow Python's remainder
  template: "{{ -3 is odd }} {{ 2.0 is even }} {{ 2.5 is odd }} {{ 9 is divisibleby 3 }} {{ true is odd }}"
  expect: "True True False True True"
- name: nothing is divisible by zero
  template: "{{ 1 is divisibleby 0 }}"
  error: "zero"
- name: comparisons have their aliases
  template: "{% for t in ['eq', '==', 'equalto', 'ne', '!=', 'lt', '<', 'lessthan', 'le', '<=', 'gt', '>', 'greaterthan', 'ge', '>='] %}{{ [1, 2, 3]|select(t, 2)|join }} {% endfor %}"
  expect: "2 2 2 13 13 1 1 1 12 12 3 3 3 23 23 "
- name: sameas is identity
  template: "{% set a = [] %}{{ a is sameas a }} {{ a is sameas [] }} {{ 0 is sameas false }} {{ none is sameas none }}"
  expect: "True False False True"
- name: in looks in strings, lists and keys
  template: "{{ 'b' is in 'abc' }} {{ 1 is in [1.0] }} {{ 1 is in {'a': 1} }}"
  expect: "True True False"
- name: filter and test look names up
  template: "{{ 'map' is filter }} {{ 'odd' is filter }} {{ '>=' is test }} {{ 1 is test }}"
  expect: "True False True False"
- name: escaped is for safe text
  template: "{{ 'a' is escaped }} {{ 'a'|e is escaped }} {{ missing is escaped }}"
  expect: "False True False"
- name: loop and macros are callable
  template: "{% macro m() %}{% endmacro %}{% for i in [1] %}{{ loop is callable }} {{ loop is sequence }} {{ m is callable }}{% endfor %}"
  expect: "True False True"
- name: empty is for nothing at all
  dialect: agent
  template: "{% for v in [missing, none, '', [], {}, 0, false, ' ', [0]] %}{{ 'e' if v is empty }}{{ 'n' if v is not_empty }}{% endfor %}"
  expect: "eeeeennnn"
- name: jinja has no empty
  template: "{{ 'empty' is test }}"
  expect: "False"
