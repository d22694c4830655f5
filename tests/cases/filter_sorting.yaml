- name: sort is stable and ignores case
  template: "{{ ['b', 'A', 'a', 'B']|sort|join }} {{ ['b', 'A', 'a', 'B']|sort(true)|join }} {{ 'bAaB'|sort(case_sensitive=true)|join }}"
  expect: "AabB bBAa ABab"
- name: sort takes several attributes
  template: "{{ users|sort(attribute='age,name', reverse=true)|join(',', 'name') }}"
  data: &users
    users:
      - {name: bo, age: 30, city: Oslo}
      - {name: Ada, age: 25, city: rome}
      - {name: cy, age: 30, city: oslo}
  expect: "cy,bo,Ada"
- name: equal keys need no order
  template: "{{ [none, none]|sort }} {{ [{'a': 2}, {'a': 1}]|sort(attribute='b') }}"
  expect: "[None, None] [{'a': 2}, {'a': 1}]"
- name: sort refuses mixed keys
  template: "{{ [1, 'a']|sort }}"
  error: "cannot compare"
- name: sort's first argument is not the attribute
  template: "{{ [1]|sort('name') }}"
  error: "reverse must be"
  deviates: from Python 3.12, any true value reverses
- name: dictsort goes by key or value
  template: "{% set d = {'b': 1, 'C': 0, 'a': 2} %}{{ d|dictsort }} {{ d|dictsort(true)|first }} {{ d|dictsort(by='value', reverse=true)|first }}"
  expect: "[('a', 2), ('b', 1), ('C', 0)] ('C', 0) ('a', 2)"
- name: dictsort knows only key and value
  template: "{{ {}|dictsort(by='size') }}"
  error: "'key' or 'value'"
- name: a group is named as its first item spells it
  template: "{% for g in users|groupby('city') %}{{ g.grouper }}={{ g.list|join('+', 'name') }};{% endfor %} {{ users|groupby('city', case_sensitive=true)|length }}"
  data: *users
  expect: "Oslo=bo+cy;rome=Ada; 3"
- name: groupby has a default, and gives tuples
  template: "{{ [{'k': 2}, {}]|groupby('k', default=1) }}"
  expect: "[(1, [{}]), (2, [{'k': 2}])]"
- name: long lists sort by all of each key, and equal keys keep their order
  template: >-
    {{ [0.0, -1.5, 2.5, -0.0, 1e300, -1e300, 0.5, -2.5, 0.0, 3.0]|sort }}
    {{ [3, -9223372036854775807, 9223372036854775807, 0, -1, 1, -2, 7, 5]|sort(true) }}
    {{ ['abcdefghz', 'abcdefgh', 'abcde', 'é', 'abcdefgha', 'abcd', '', 'ab\x00', 'ab', 'abcdz']|sort|tojson }}
    {{ [3, 1.5, 2, true, 0.5, 9, 8, 7.5, -1]|sort }}
  expect: >-
    [-1e+300, -2.5, -1.5, 0.0, -0.0, 0.0, 0.5, 2.5, 3.0, 1e+300]
    [9223372036854775807, 7, 5, 3, 1, 0, -1, -2, -9223372036854775807]
    ["", "ab", "ab\u0000", "abcd", "abcde", "abcdefgh", "abcdefgha", "abcdefghz", "abcdz", "\u00e9"]
    [-1, 0.5, True, 1.5, 2, 3, 7.5, 8, 9]
