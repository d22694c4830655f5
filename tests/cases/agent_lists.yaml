- name: containers print as JSON however they become text
  dialect: agent
  data: {v: [它, {k: null}]}
  template: "{{ v }} {{ v ~ '' }} {{ v|string }} {{ '%s' % [v] }} {{ [v]|join }} {{ (1, true) }}"
  expect: '["它",{"k":null}] ["它",{"k":null}] ["它",{"k":null}] [["它",{"k":null}]] ["它",{"k":null}] [1,true]'
- name: what JSON cannot hold is printed as its text
  dialect: agent
  template: "{{ [nope, range(2), {(1, 2): 'a'}, {'k': 1}.keys()] }}"
  expect: '[null,"range(0, 2)",{"[1,2]":"a"},["k"]]'
- name: an undefined item is an error in strict mode
  dialect: agent
  options: [strict]
  template: "{{ [nope] }}"
  error: "'nope' is undefined"
- name: printed JSON is escaped for HTML
  dialect: agent
  options: [autoescape]
  template: "{{ ['<'] }}"
  expect: "[&#34;&lt;&#34;]"
- name: a list inside itself is refused
  dialect: agent
  template: "{% set a = [] %}{% do a.append(a) %}{{ a }}"
  error: --max-nesting
- name: Jinja's lists gain nothing
  template: "{{ [{'a': 'x'}] }} {{ [{'a': 1}].a is defined }} {{ [1].first is defined }}"
  expect: "[{'a': 'x'}] False False"
- name: a key gives each item's value, and none where it lacks one
  dialect: agent
  data: {rows: [{b: 0}, {a: {c: 1}}, 5]}
  template: "{{ rows.a }} {{ rows.a.c }} {{ [].a }} {{ rows.z is defined }} {{ rows['a'] is defined }}"
  expect: '[null,{"c":1},null] [null,1,null] [] False False'
- name: a key may be named as a mapping's method is
  dialect: agent
  template: "{{ [{'items': 1}].items }} {{ [namespace(n=2)].n }}"
  expect: "[1] [2]"
- name: a mistyped key is suggested
  dialect: agent
  template: "{{ [{'title': 1}].titel[0] }}"
  error: did you mean 'title'?
- name: a mistyped method is still suggested
  dialect: agent
  template: "{{ [1].frist(1) }}"
  error: did you mean 'first'?
- name: first and last give up to so many
  dialect: agent
  template: "{% set v = [1, 2, 3] %}{{ v.first(2) }}{{ v.last(2) }}{{ v.first(9) }}{{ v.last(9) }}{{ v.first(0) }}{{ v.last(0) }}{{ [].last(1) }}"
  expect: "[1,2][2,3][1,2,3][1,2,3][][][]"
- name: positions start at one
  dialect: agent
  template: "{% set v = ['a', 'b', 'c'] %}{{ v.first[1] }}{{ v.first[3] }}{{ v.last[1] }}{{ v.last[3] }} {{ v.first[0] is defined }} {{ v.last[0] is defined }} {{ v.last[-1] is defined }} {{ v.first[4] is defined }}"
  expect: acca False False False False
- name: a negative count is refused
  dialect: agent
  template: "{{ [1].last(-1) }}"
  error: "last: count cannot be negative"
- name: field keeps each item's own order
  dialect: agent
  template: "{{ [{'a': 1, 'b': 2, 'c': 3}, {'b': 4}].field(['c', 'a']) }} {{ [{'ab': 1, 'a': 2}].field('ab') }} {{ [].field(['a']) }}"
  expect: '[{"a":1,"c":3},{}] [{"ab":1}] []'
- name: field needs mappings
  dialect: agent
  template: "{{ [1].field(['a']) }}"
  error: each item must be a mapping, not int
