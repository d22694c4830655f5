- name: default replaces undefined, and with boolean anything false
  template: "{{ x|default('a') }} {{ none|d('b') }} {{ ''|default('c', true) }} {{ 0|d(boolean=true, default_value='d') }} [{{ x|d }}]"
  expect: "a None c d []"
- name: attr never gives an item
  template: "{{ {'a': 1}|attr('a') is undefined }} {{ namespace(a=1)|attr('a') }} {{ ({'k': 1}|attr('keys'))()|list }}"
  expect: "True 1 ['k']"
- name: length counts code points
  template: "{{ 'añ中'|length }} {{ {'a': 1}|count }} {{ range(9)|length }} {{ missing|length }}"
  expect: "3 1 9 0"
- name: a number has no length
  template: "{{ 5|length }}"
  error: "int has no length"
- name: list makes a copy
  template: "{% set a = range(20)|list %}{% set b = a|list %}{% do b.clear() %}{{ a|length }} {{ (1, 2)|list }} {{ 'añ'|list }} {{ {'k': 1}.values()|list }}"
  expect: "20 [1, 2] ['a', 'ñ'] [1]"
- name: first and last
  template: "{{ 'éaü'|first }}{{ 'éaü'|last }} {{ {'a': 1, 'b': 2}|last }} {{ range(5)|last }} {{ []|first is undefined }} {{ ''|last is undefined }}"
  expect: "éü b 4 True True"
- name: last refuses a generator
  template: "{{ [1]|select|last }}"
  error: "'| list'"
- name: random picks one of the items
  template: "{{ [3, 4]|random in [3, 4] }} {{ 'é'|random }} {{ []|random is undefined }}"
  expect: "True é True"
- name: join prints any item
  template: "{{ [1, none, 'a', [2.0], missing]|join('|') }} {{ 'ab'|join(0) }} [{{ []|join(',') }}]"
  expect: "1|None|a|[2.0]| a0b []"
- name: join escapes the rest when one piece is safe
  template: "{% autoescape true %}{{ ['<', '<b>'|safe]|join('&') }} {{ ['<', '>']|join('<br>'|safe) }} {{ ['<', '>']|join('&') is escaped }}{% endautoescape %}"
  expect: "&lt;&amp;<b> &lt;<br>&gt; False"
- name: sum adds numbers and lists
  template: "{{ [1, 2.5]|sum }} {{ users|sum('age', 100) }} {{ [[1], [2]]|sum(start=[]) }}"
  data: &users
    users:
      - {name: bo, age: 30, city: Oslo}
      - {name: Ada, age: 25, city: rome}
      - {name: cy, age: 30, city: oslo}
  expect: "3.5 185 [1, 2]"
- name: sum refuses strings
  template: "{{ ['a']|sum(start='') }}"
  error: "use join"
- name: min and max keep the first of equals
  template: "{{ ['b', 'A', 'a']|min }} {{ ['a', 'B']|max(true) }} {{ (users|max(attribute='age')).name }} {{ []|max is undefined }}"
  data: *users
  expect: "A a bo True"
- name: max refuses what does not compare
  template: "{{ [1, 'a']|max }}"
  error: "cannot compare"
