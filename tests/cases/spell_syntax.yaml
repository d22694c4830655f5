- name: attributes take any quotes, expressions and spells
  template: "<mcp name='a{{ \"'\" }}' /><mcp name=“b-<my_tel>”><mcp\n  name = \"{% if 1 %}c{% endif %}\"/>"
  state: {user: {tel: "7"}}
  expect: ""
  events: [{name: "a'"}, {name: b-7}, {name: c}]
- {name: a known name in a wrong shape, template: "a\n<access_control nme=\"x\">", state: {}, error: ["2:1", "has no attribute 'nme'", no_escaping]}
- {name: a missing attribute, template: "<show_to_mainagent />", state: {}, error: "needs the attribute 'agent_name'"}
- {name: an unclosed spell, template: "<bset:task.a>1", state: {}, error: never closed}
- name: a tag that turns out to be text still has its expressions filled
  template: "<mcp name=\"{{ 1 + 1 }}\">x</mcp>"
  state: {}
  expect: <mcp name="2">x</mcp>
- name: brackets close at the last three
  template: "a[[[b[0]]]]c [[[ d"
  state: {}
  expect: ab[0]c [[[ d
  history: ac [[[ d
- {name: brackets may not cross a block, template: "[[[{% if 1 %}x]]]{% endif %}", state: {}, error: within one block}
- {name: nor may hidden text run out of one, template: "{% if 1 %}<hidden>a{% endif %}b", state: {}, error: within one block}
- name: a filter's result is only where all of its input was
  template: "{% set s %}a<hidden>12</hidden>{% endset %}{{ s | upper }}|{{ s | length }}|{{ [s] | map('lower') | join }}|{{ s[:1] }}{{ [s, 'b'] | join }}"
  state: {}
  display: "|||aab"
- name: break leaves a spell uncast
  template: "{% for n in [1] %}a<bset:task.x>b{% break %}</bset:task.x>{% endfor %}"
  state: {}
  expect: a
  after: {task: {x: null}}
- name: autoescape covers what a spell reads
  template: "<get:task.v>"
  options: [autoescape]
  state: {task: {v: "<b>"}}
  expect: "&lt;b&gt;"
- name: a reference takes white space control
  template: "a {{- w:1 -}} b"
  state: {nodes: {w: {outputs: [x]}}}
  expect: axb
- {name: a hyphen suggests a count, template: "{{fact-checker}}", state: {}, error: [":1", graph]}
- {name: so does a leading digit, template: "{{2号审核}}", state: {}, error: ["{{2号审核:1}}", graph]}
- name: an undefined name is noticed where it is printed
  template: "\n {% for _ in 'ab' %}{{ gone }}{% endfor %}"
  state: {}
  events: [{type: notice, line: 2, column: 24}]
- name: a diagram in an output-stage template
  template: "```mermaid\nA-->{{ 'B' }}\n```\n"
  stage: output
  expect: "```mermaid\nA-->B\n```\n"
  display: "<mermaid>A--&gt;B</mermaid>\n"
