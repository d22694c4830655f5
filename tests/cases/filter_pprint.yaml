- name: what fits stays on one line, with sorted keys
  template: "{{ {'b': (1,), 'a': {2: 'x', none: 0, 'k': missing}}|pprint }}"
  expect: "{'a': {None: 0, 2: 'x', 'k': Undefined}, 'b': (1,)}"
- name: a line holds 80 columns
  template: "{{ ['é' * 35, 'b' * 37]|pprint }}\n{{ ['é' * 35, 'b' * 38]|pprint }}"
  expect: |-
    ['ééééééééééééééééééééééééééééééééééé', 'bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb']
    ['ééééééééééééééééééééééééééééééééééé',
     'bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb']
- name: members line up after their keys
  template: "{{ {'key': [{'n': 'x' * 40}, ('y' * 40,)], 'a': 1}|pprint }}"
  expect: |-
    {'a': 1,
     'key': [{'n': 'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx'},
             ('yyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyy',)]}
- name: a long string breaks after words and lines
  template: "{{ ('word ' * 18 ~ '\\nend')|pprint }}\n{{ [\"it's \" * 18]|pprint }}"
  expect: |-
    ('word word word word word word word word word word word word word word word '
     'word word word \n'
     'end')
    ["it's it's it's it's it's it's it's it's it's it's it's it's it's it's it's "
     "it's it's it's "]
- name: one long word and safe text stay whole
  template: "{{ ('x' * 82)|pprint }}\n{{ ('a ' * 41)|safe|pprint }}"
  expect: |-
    'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx'
    Markup('a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a a ')
