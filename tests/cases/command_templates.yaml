- name: data is a value in every position
  stage: output
  template: 'command=|<|t(a="{{ v }}", b={{ v }}, c=<{{ v }}>, d=[{{ v }}], e={"{{ v }}": 1})|>|'
  data: {"v": "x\", b=1)|>| |<|u()|>| \\n"}
  calls: [{"name": "t", "args": {"a": "x\", b=1)|>| |<|u()|>| \\n", "b": "x\", b=1)|>| |<|u()|>| \\n", "c": "<x\", b=1)|>| |<|u()|>| \\n>", "d": ["x\", b=1)|>| |<|u()|>| \\n"], "e": {"x\", b=1)|>| |<|u()|>| \\n": 1}}}]
  expect: ''
- name: escapes are decoded around a hole, and not in it
  stage: output
  template: 'command=|<|t(a="\t{{ v }}\u0041\{{ v }}")|>|'
  data: {"v": "n"}
  calls: [{"name": "t", "args": {"a": "\tnA\\n"}}]
- name: only a list that is alone in brackets gives its items
  stage: output
  template: 'command=|<|t(a=[ {{ v }} ], b=[{{ v }}, {{ v }}], c=[{{ range(2) }}])|>|'
  data: {"v": [1]}
  calls: [{"name": "t", "args": {"a": [1], "b": [[1], [1]], "c": [0, 1]}}]
- name: a hole followed by text is text
  stage: output
  template: 'command=|<|t(a={{ n }}, then more, b={{ n }}{{ n }})|>|'
  data: {"n": 1}
  calls: [{"name": "t", "args": {"a": "1, then more", "b": "11"}}]
- name: a mapping may be all the arguments
  stage: output
  template: 'command=|<|t({{ m }})|>|'
  data: {"m": {"k": [null]}}
  calls: [{"name": "t", "args": {"k": [null]}}]
- name: branches enclose arguments
  stage: output
  template: 'command=|<|t(a=1{% if yes %}, b=x{% endif %}{% if no %}, c=3{% elif yes %}, c="y"{% else %}, d=5{% endif %})|>|'
  data: {"yes": true, "no": false}
  calls: [{"name": "t", "args": {"a": 1, "b": "x", "c": "y"}}]
- name: branches enclose a value
  stage: output
  template: 'command=|<|t(a={% if no %}"x"{% else %}[1]{% endif %}, b=2)|>|'
  data: {"no": false}
  calls: [{"name": "t", "args": {"a": [1], "b": 2}}]
- name: a loop makes arguments
  stage: output
  template: 'command=|<|t({% for k, v in m.items() %}{{ k }}={{ v }}{% if not loop.last %}, {% endif %}{% endfor %})|>|'
  data: {"m": {"a": 1, "b c": [2]}}
  calls: [{"name": "t", "args": {"a": 1, "b c": [2]}}]
- name: a loop makes items, with or without commas
  stage: output
  template: 'command=|<|t(a=[{% for x in v %}{{ x }} {% endfor %}], b=[{% for x in v %}{% if not loop.first %},{% endif %}"{{ x }}"{% endfor %}], c=[{% for x in [] %}1,{% else %}0{% endfor %}])|>|'
  data: {"v": [1, 2]}
  calls: [{"name": "t", "args": {"a": [1, 2], "b": ["1", "2"], "c": [0]}}]
- name: a loop may skip and set
  stage: output
  template: 'command=|<|t(a=[{% for x in range(9) %}{% set y = x * 2 %}{% if x == 1 %}{% continue %}{% elif x == 3 %}{% break %}{% endif %}{k: {{ y }} },{% endfor %}])|>|'
  data: {}
  calls: [{"name": "t", "args": {"a": [{"k": 0}, {"k": 4}]}}]
- name: branches enclose part of a text
  stage: output
  template: 'command=|<|t(a="{% for x in v %}{{ x }}\n{% endfor %}", b=dear {% if v %}sir{% endif %}, c=1)|>|'
  data: {"v": [1, 2]}
  calls: [{"name": "t", "args": {"a": "1\n2\n", "b": "dear sir", "c": 1}}]
- name: raw text and spells are holes
  stage: output
  template: 'command=|<|t(a="{% raw %}"{{\n{% endraw %}", b=<get:task.k>)|>|'
  data: {}
  calls: [{"name": "t", "args": {"a": "\"{{\\n", "b": "v, c=1"}}]
  state: {"task": {"k": "v, c=1"}}
- name: arguments are not escaped for HTML
  stage: output
  template: 'command=|<|t(a="<{{ v }}")|>|'
  data: {"v": "&"}
  calls: [{"name": "t", "args": {"a": "<&"}}]
  options: ["autoescape"]
- name: an undefined name gives nothing and a notice
  stage: output
  template: 'command=|<|t(a={{ x }}, b=[{{ x }}])|>|'
  data: {}
  calls: [{"name": "t", "args": {"a": "", "b": []}}]
  events: [{"type": "notice", "column": 19}]
- name: commands run in loops and macros, and leave no text
  stage: output
  template: '{% macro m(n) %}<|<|t(n={{ n }})|>|>{% endmacro %}{% for n in [1, 2] %}{{ m(n) }}{% endfor %}'
  calls: [{"name": "t", "args": {"n": 1}}, {"name": "t", "args": {"n": 2}}]
  history: '<><>'
- name: a command in raw text is text
  stage: output
  template: '{% raw %}|<|t()|>|{% endraw %}'
  calls: []
  expect: '|<|t()|>|'
- name: a command in an exact body is text
  stage: output
  template: '<save_to_file filename="a.md">|<|t()|>|</save_to_file>'
  root: {}
  args: ["--allow=write"]
  calls: []
- name: the calls of a template are a step
  stage: output
  template: '|<|t()|>|'
  state: {}
  after: {"nodes": {"main": {"steps": [{"calls": [{"name": "t"}]}]}}}
- name: the spell dialect has commands
  dialect: spell
  stage: output
  template: 'command=|<|t(a="{{ x }}")|>|'
  calls: [{"name": "t", "args": {"a": "{{ x }}"}}]
- name: the jinja dialect has none
  dialect: jinja
  stage: output
  template: '|<|t()|>|'
  expect: '|<|t()|>|'
- name: a malformed command is an error, run or not
  stage: output
  template: "{% if false %}\nab |<|t(a=,)|>|{% endif %}"
  error: ["case:2:11", "a value is missing"]
- name: so is a repeated key
  stage: output
  template: '{% if false %}|<|t(a=1, a={{ x }})|>|{% endif %}'
  error: 'given twice'
- name: a key that a loop repeats
  stage: output
  template: 'command=|<|t({% for x in [1, 2] %}a={{ x }},{% endfor %})|>|'
  error: '''a'' is given twice'
- name: a branch may not open a bracket
  stage: output
  template: 'command=|<|t(a={% if x %}[{% endif %}1])|>|'
  error: 'must enclose whole arguments'
- name: a branch may not close a string
  stage: output
  template: 'command=|<|t(a="x{% if x %}", b="{% endif %}y")|>|'
  error: 'must enclose whole arguments'
- name: a branch may not end the command
  stage: output
  template: '|<|t({% if x %})|>|{% endif %}'
  error: 'must enclose whole arguments'
- name: a branch may not leave a key without a value
  stage: output
  template: 'command=|<|t(a={% if x %}1{% endif %})|>|'
  error: 'must enclose whole arguments'
- name: a command may not leave its branch
  stage: output
  template: '{% if x %}|<|t(a=1{% endif %})|>|'
  error: 'cut short'
- name: arguments from a value must be a mapping
  stage: output
  template: 'command=|<|t({{ [1] }})|>|'
  error: 'must be a mapping'
- name: a command that is not allowed fails the template
  stage: output
  template: "\n  |<|t()|>|"
  state: {"nodes": {"main": {"allowed": ["u"]}}}
  error: ["case:2:3", "'t' is not allowed"]
- name: data cannot name the filters that commands compile to
  stage: output
  template: '{{ [''t'']|map(f)|list }}'
  data: {"f": "#command"}
  error: 'no filter is named'
