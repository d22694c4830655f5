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
