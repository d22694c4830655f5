- name: without a budget nothing is dropped
  template: "a{% optional -1 %}b{% else %}c{% endoptional %}"
  state: {}
  expect: ab
- name: the earliest of equal parts goes first
  template: "{% for w in 'abc' %}{% optional %}{{ (w ~ ' ') * 4 }}{% endoptional %}{% endfor %}"
  state: {}
  args: [--budget=11]
  expect: "b b b b c c c c "
  events: [{type: dropped, line: 1}]
- name: an inner part goes with the outer one, whatever its priority
  template: "x{% optional 1 %} a a a{% optional 9 %} b b b{% endoptional %}{% endoptional %}{% optional 5 %} c c c{% endoptional %}"
  state: {}
  args: [--budget=7]
  expect: x c c c
- name: only the pass that fits has effects
  template: "<bset:task.n>{{ (task_n or 0) + 1 }}</bset:task.n>{% do seen.append(1) %}{{ seen }}{% optional %}<bset:task.a>x</bset:task.a>{{ 'a ' * 20 }}{% endoptional %}"
  data: {seen: []}
  state: {}
  args: [--budget=9]
  expect: "[1]"
  after: {task: {n: "1", a: null}}
- name: a prompt that fits keeps all
  template: "{% optional %}a{% endoptional %}{% messages m %}"
  data: {m: [{role: user, content: b}]}
  state: {}
  args: [--budget=20]
  expect: "auser: b\n"
- name: turns go whole, and the system's message and the last turn stay
  template: "{% messages m %}"
  data:
    m:
    - {role: system, content: s}
    - {role: user, content: a a a a a a a a}
    - {role: assistant, content: null, tool_calls: [{id: c, function: {name: f, arguments: "{}"}}]}
    - {role: tool, content: r, tool_call_id: c}
    - {role: user, content: b}
  state: {}
  args: [--budget=30]
  expect: "system: s\nuser: b\n"
- name: a priority is a number
  template: "{% optional 'high' %}{% endoptional %}"
  state: {}
  error: must be a number
- name: a loop cannot be left from inside a part
  template: "{% for a in 'ab' %}{% optional %}{% break %}{% endoptional %}{% endfor %}"
  state: {}
  error: break
