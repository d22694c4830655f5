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
