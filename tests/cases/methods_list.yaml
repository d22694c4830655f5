- name: append, extend and insert add items
  template: "{% set l = [1] %}{{ l.append(2) }} {% do l.extend(l) %}{% do l.extend('a') %}{% do l.insert(-1, 'b') %}{% do l.insert(-99, 'c') %}{% do l.insert(99, 'd') %}{{ l }}"
  expect: "None ['c', 1, 2, 1, 2, 'b', 'a', 'd']"
- name: pop and remove take items out
  template: "{% set l = range(7)|list %}{{ l.pop() }}{{ l.pop(0) }}{{ l.pop(1) }}{{ l.pop(-2) }} {% do l.remove(3.0) %}{% do l.append(9) %}{{ l }} {% do l.clear() %}{{ l }}"
  expect: "6024 [1, 5, 9] []"
- name: pop refuses an index out of range
  template: "{{ [1].pop(1) }}"
  error: "out of range"
- name: remove needs the value
  template: "{{ [1].remove(2) }}"
  error: "not in the list"
- name: index and count also serve tuples and ranges
  template: "{{ [1, 2, 1].index(1, 1) }} {{ (1, 2, 1).index(1, -1, 9) }} {{ (1, true, 2).count(1) }} {{ range(2, 9).index(4) }}"
  expect: "2 2 2 2"
- name: index needs the value within its bounds
  template: "{{ [1, 2].index(2, 0, 1) }}"
  error: "not in the list"
- name: sort and reverse work in place
  template: "{% macro last(s) %}{{ s[-1] }}{% endmacro %}{% set l = ['az', 'B', 'ca'] %}{% do l.sort() %}{{ l }} {% do l.sort(key=last, reverse=true) %}{{ l }} {% do l.reverse() %}{{ l }}"
  expect: "['B', 'az', 'ca'] ['az', 'ca', 'B'] ['B', 'ca', 'az']"
- name: sort takes no positional argument
  template: "{{ [1].sort(none) }}"
  error: "too many arguments"
- name: a copy and a slice do not share changes
  template: "{% set a = range(20)|list %}{% set b, c = a.copy(), a[1:] %}{% do a.pop(1) %}{% do c.reverse() %}{{ a[1] }} {{ b[1] }} {{ c[-1] }}"
  expect: "2 1 1"
- name: a list from the data changes wherever it is read
  template: "{% set alias = d.l %}{% for i in [2, 3] %}{% do d.l.append(i ~ '') %}{% endfor %}{{ alias }} {{ d }}"
  data: {"d": {"l": [1]}}
  expect: "[1, '2', '3'] {'l': [1, '2', '3']}"
- name: a tuple cannot change
  template: "{{ (1,).append(2) }}"
  error: "append"
- name: chat cannot change a list
  dialect: chat
  template: "{{ [1].append(2) }}"
  error: "may not change"
- name: arguments are positional only
  template: "{{ [1].pop(index=0) }}"
  error: "no argument named 'index'"
- name: each of many changed lists is seen changed, and their neighbours are not
  template: >-
    {% for row in rows %}{% if loop.index is odd %}{% set _ = row.append(loop.index) %}{% endif %}{% endfor -%}
    {% for row in rows %}{{ row[-1] }}{% for cell in row %}{{ '.' if loop.last }}{% endfor %}{% endfor %}
  data: {rows: [[0], [0], [0], [0], [0]]}
  expect: 1.0.3.0.5.
- name: a loop sees what is appended to its list of data, in loop.last too
  template: "{% for n in items %}{% if n < 3 %}{% set _ = items.append(n + 1) %}{% endif %}{{ n }}{{ '.' if loop.last }}{% endfor %}"
  data: {items: [1]}
  expect: "123."
- name: a list grows at both ends, and its slices stay as they were
  template: >-
    {% set l = range(20)|list %}{% set part = l[:18] %}{% for i in range(30) %}{% do l.insert(i % 3, -i) %}{% do l.append(i) %}{% endfor -%}
    {% set longer = [7] + l %}{% do l.insert(0, 8) %}{{ l[:4] }} {{ l|length }} {{ l|sum }} {{ part|sum }} {{ longer[:2] }}
  expect: "[8, -27, -28, -29] 81 198 153 [7, -27]"
