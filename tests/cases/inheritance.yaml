- name: three levels, with super and self
  template: "{% extends 'middle' %}dropped{% block a %}3{{ super() }}{{ super.super() }}{% endblock a %}"
  files:
    middle: "{% extends 'base' %}{% block a %}2{{ super() }}{% endblock %}"
    base: "[{% block a %}1{% endblock %}|{{ self.a() }}]"
  expect: "[3211|3211]"
- name: extends may be chosen at run time
  template: "a{% if parent %}{% extends parent %}{% endif %}b{% block x %}c{% endblock %}"
  files: {base: "<{% block x %}{% endblock %}>"}
  data: {parent: base}
  expect: a<c>
- name: and may not happen
  template: "a{% if parent %}{% extends parent %}{% endif %}b{% block x %}c{% endblock %}"
  expect: abc
- name: blocks see top-level variables, and only scoped ones see a loop's
  template: "{% set t = 1 %}{% for n in [5] %}{% block a %}{{ t }}{{ n }}{% endblock %}{% block b scoped %}{{ n }}{{ loop.index }}{% endblock %}{% endfor %}"
  expect: "151"
- name: a required block must be filled
  template: "{% extends 'base' %}"
  files: {base: "{% block a required %}{% endblock %}"}
  error: [required, "src/base:1:10"]
- name: a template extends only one other
  template: "{% extends 'base' %}{% extends 'base' %}"
  files: {base: ""}
  error: only one
- name: a template that extends itself is stopped
  template: "{% extends 'case' %}"
  error: --max-depth
- name: an include sees the variables around it, and changes none
  template: "{% set a = 1 %}{% for b in [2] %}{% include 'dir/part' %}{% endfor %}{{ a }}"
  files: {dir/part: "{{ a }}{{ b }}{{ c }}{% set a = 9 %}"}
  data: {c: 3}
  expect: "1231"
- name: or sees nothing
  template: "{% include 'part' without context %}"
  files: {part: "[{{ c }}]"}
  data: {c: 3}
  expect: "[]"
- name: that works inside a macro too
  template: "{% macro m() %}{% include 'part' without context %}{% endmacro %}{{ m() | upper }}"
  files: {part: "a"}
  expect: A
  deviates: Jinja2 turns such a macro into a generator
- name: the first of a list that exists is included
  template: "{% include ['no', gone, 'part'] %}{% include 'no' ignore missing %}"
  files: {part: a}
  expect: a
- name: ignore missing does not hide what the included template lacks
  template: "{% include 'part' ignore missing %}"
  files: {part: "{% include 'no' %}"}
  error: ["'no' was not found", "src/case:1:12: note: included from here"]
- name: an include never leaves its folder
  template: "{% include '../data.json' %}"
  error: outside the folders
- name: an import gives public names, and runs once
  template: "{% import 'lib' as a %}{% import 'lib' as b %}{% do a.seen.append(1) %}{{ b.seen }}{{ a.m() }}{{ a._own is defined }}{{ a }}"
  files: {lib: "{% set seen = [] %}{% set _own = 1 %}{% macro m() %}{{ _own }}{{ c }}{% endmacro %}text"}
  data: {c: 3}
  expect: "[1]1Falsetext"
- name: from takes names, with context if asked
  template: "{% from 'lib' import m as n, gone, with context %}{{ n() }}{{ gone is defined }}"
  files: {lib: "{% macro m() %}{{ c }}{% endmacro %}"}
  data: {c: 3}
  expect: 3False
- name: a private name cannot be imported
  template: "{% from 'lib' import _own %}"
  error: underscore
- name: a false value, or a number in a list, names no template
  template: "{% include 0 ignore missing %}{% include none ignore missing %}{% include [1] ignore missing %}."
  expect: .
- name: a variable that was set to an unset one hides the data from an include
  template: "{% set n = later %}{% include 'part' %}{% set later = 1 %}"
  files: {part: "[{{ n }}]"}
  data: {n: 3}
  expect: "[]"
