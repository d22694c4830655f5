- name: map takes a filter with arguments
  template: "{{ [[1, 2], [3]]|map('join', '+')|list }} {{ [0, 5]|map('default', 9, boolean=true)|list }}"
  expect: "['1+2', '3'] [9, 5]"
- name: map follows a path of names and indexes
  template: "{{ rows|map(attribute='tags.0')|join }} {{ rows|map(attribute='a.b', default='?')|join }}"
  data: {"rows": [{"tags": ["x"], "a": {"b": "k"}}, {"tags": ["y"]}]}
  expect: "xy k?"
- name: map finds a method where there is no item
  template: "{{ [{'items': 1}, {}]|map(attribute='items')|map('default', 0)|select('number')|list }}"
  expect: "[1]"
- name: map needs something to apply
  template: "{{ [1]|map|list }}"
  error: "map needs the name of a filter"
- name: map refuses a stray keyword
  template: "{{ [1]|map(attribute='a', fallback=1)|list }}"
  error: "no argument named 'fallback'"
- name: a mistyped filter in map is named
  template: "{{ [1]|map('lenght')|list }}"
  error: "did you mean 'length'"
- name: errors wait until an item is reached
  template: "{% set a = [1]|map('nothing') %}{% set b = 5|items %}{{ []|map('nothing')|list }} {{ [[7], 8]|map('first')|first }}"
  expect: "[] 7"
- name: a false value maps and selects to nothing
  template: "{{ none|map('upper')|list }} {{ 0|select|list }} {{ missing|rejectattr('a')|list }}"
  expect: "[] [] []"
- name: a generator is true when empty
  template: "{{ 'yes' if []|select else 'no' }}"
  expect: "yes"
- name: a generator can be read once
  template: "{% set g = [1, 2, 3]|select %}{{ g|first }} {{ g|list }} {{ g|list }}"
  expect: "1 [2, 3] []"
- name: a generator has no length
  template: "{{ [1]|select|length }}"
  error: "'| list'"
- name: a generator sees its list as it is when read
  template: "{% set l = [1] %}{% set g = l|select %}{% do l.append(2) %}{{ g|list }}"
  expect: "[1, 2]"
- name: a generator cannot read itself
  template: "{% set l = [] %}{% set g = l|map('list') %}{% do l.append(g) %}{{ g|list }}"
  error: "its own result"
- name: generators outlive the loop passes that advance them
  template: "{% set u = range(40)|map('string')|map('upper')|unique %}{% set b = range(40)|map('string')|batch(2) %}{% for i in range(4) %}{{ u|first }}{{ b|first }}{{ (range(30)|join)[i] }} {% endfor %}{{ u|list|length }} {{ b|first }}"
  expect: "0['0', '1']0 1['2', '3']1 2['4', '5']2 3['6', '7']3 36 ['8', '9']"
- name: select and reject use truth or a test
  template: "{{ [0, 1, '', 'a']|select|list }} {{ range(7)|reject('divisibleby', 3)|list }} {{ range(5)|select('>', 2)|list }} {{ range(5)|select('divisibleby', num=2)|list }}"
  expect: "[1, 'a'] [1, 2, 4, 5] [3, 4] [0, 2, 4]"
- name: selectattr and rejectattr test an attribute
  template: "{{ users|selectattr('age', 'eq', 30)|join(',', 'name') }} {{ users|rejectattr('city', 'in', ['Oslo'])|join(',', 'name') }} {{ users|selectattr('pet')|list }}"
  data: &users
    users:
      - {name: bo, age: 30, city: Oslo}
      - {name: Ada, age: 25, city: rome}
      - {name: cy, age: 30, city: oslo}
  expect: "bo,cy Ada,cy []"
- name: selectattr needs an attribute
  template: "{{ [1]|selectattr|list }}"
  error: "needs the name of an attribute"
- name: unique ignores case unless told
  template: "{{ ['a', 'A', 1, 1.0, true]|unique|list }} {{ 'aAa'|unique(true)|join }}"
  expect: "['a', 1] aA"
- name: unique goes by an attribute
  template: "{{ users|unique(attribute='city')|join(',', 'name') }}"
  data: *users
  expect: "bo,Ada"
- name: unique refuses lists
  template: "{{ [[1]]|unique|list }}"
  error: "cannot be a key"
- name: items gives pairs, and nothing for undefined
  template: "{{ {'b': 1, 'a': 2}|items|list }} {{ missing|items|list }}"
  expect: "[('b', 1), ('a', 2)] []"
- name: items refuses a list
  template: "{{ [1]|items|list }}"
  error: "must be a mapping"
- name: reverse keeps a string, and lists a generator
  template: "{{ 'añb'|reverse }} {{ [1, 2]|select|reverse }} {{ {'a': 1, 'b': 2}|reverse|list }} {{ range(3)|reverse|list }}"
  expect: "bña [2, 1] ['b', 'a'] [2, 1, 0]"
- name: batch fills only its last row
  template: "{{ range(5)|batch(2)|list }} {{ range(4)|batch(3, '-')|list }} {{ [1, 2]|batch(0)|list }}"
  expect: "[[0, 1], [2, 3], [4]] [[0, 1, 2], [3, '-', '-']] [[], [1, 2]]"
- name: slice makes the first columns longer
  template: "{{ range(5)|slice(3)|list }} {{ range(5)|slice(3, '-')|list }} {{ [1]|slice(-1)|list }}"
  expect: "[[0, 1], [2, 3], [4]] [[0, 1], [2, 3], [4, '-']] []"
- name: slice refuses zero
  template: "{{ [1]|slice(0)|list }}"
  error: "cannot be zero"
- name: a huge batch is refused
  template: "{{ [1]|batch(2 ** 60, 0)|list }}"
  error: "memory"
