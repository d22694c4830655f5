- name: range takes one to three integers
  template: "{{ range(3)|list }} {{ range(2, 4)|list }} {{ range(5, 0, -2)|list }} {{ range(3) }}"
  expect: "[0, 1, 2] [2, 3] [5, 3, 1] range(0, 3)"
- name: range refuses a float
  template: "{{ range(2.0) }}"
  error: "must be a 64-bit integer"
- name: chat allows a range of 100000
  dialect: chat
  template: "{{ range(100000)|length }}"
  expect: "100000"
- name: chat refuses a longer range
  dialect: chat
  template: "{{ range(100001)|length }}"
  error: "at most 100000"
- name: dict takes a mapping or pairs, and then names
  template: "{{ dict(a=1) }} {{ dict({'a': 1, 'b': 2}, a=3) }} {{ dict([(1, 2), 'xy']) }} {{ dict(entries=1) }}"
  expect: "{'a': 1} {'a': 3, 'b': 2} {1: 2, 'x': 'y'} {'entries': 1}"
- name: dict refuses undefined
  template: "{{ dict(missing) }}"
  error: "missing"
- name: each namespace is a new one
  template: "{% set d = {'n': 0} %}{% for i in [1, 2] %}{% set a = namespace(n=0) %}{% set b = namespace(d) %}{% set a.n = a.n + i %}{% set b.n = 5 %}{{ a }}{% endfor %} {{ d }}"
  expect: "<Namespace {'n': 1}><Namespace {'n': 2}> {'n': 0}"
- name: cycler goes round
  template: "{% set c = cycler('a', 'b') %}{% for i in range(3) %}{{ c.next() }}{% endfor %} {{ c.current }} {{ c.reset() }} {{ c.current }}"
  expect: "aba b None a"
- name: cycler needs an item
  template: "{{ cycler() }}"
  error: "at least one item"
- name: joiner skips its first call
  template: "{% set a, b = joiner(), joiner('|') %}{% for i in range(3) %}{{ a() }}{{ b() }}{{ i }}{% endfor %}"
  expect: "0, |1, |2"
- name: lipsum gives paragraphs of words
  template: "{{ lipsum(2, false, 4, 5).split('\\n\\n')|map('wordcount')|list }} {{ lipsum(3).count('<p>') }} {{ lipsum(1) is escaped }} {{ lipsum(1, false)[-1] }}"
  expect: "[4, 4] 3 True ."
- name: lipsum needs room between min and max
  template: "{{ lipsum(min=5, max=5) }}"
  error: "less than max"
- name: raise_exception fails with its message
  dialect: chat
  template: "{{ raise_exception('roles must alternate 100%s') }}"
  error: "roles must alternate 100%s"
- name: strftime_now is Python's
  dialect: chat
  template: "{{ strftime_now('%d %b %Y, %A %B %-d %H:%M:%S.%f [%z%Z] %%f 年') }}[{{ strftime_now('') }}]"
  expect: "04 Aug 2026, Tuesday August 4 14:30:25.000000 [] %f 年[]"
- name: only chat has its two functions
  template: "{{ raise_exception is defined }} {{ strftime_now is defined }}"
  expect: "False False"
