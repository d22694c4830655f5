- name: the clock in three forms
  state: {}
  template: "{{ sys.date() }}|{{ sys.time() }}|{{ sys.datetime() }}"
  expect: "2026-08-04|14:30:25|2026-08-04 14:30:25"
- name: every field of the clock is padded
  state: {}
  args: ["--now=0987-01-02T03:04:05"]
  template: "{{ sys.datetime() }}"
  expect: "0987-01-02 03:04:05"
- name: white space of any script is null or empty, but zero and false are not
  dialect: agent
  template: "{% for v in ['\u3000\t', (), nope, 0, false, [none], ' a'] %}{{ sys.is_null_or_empty(v)|int }}{% endfor %}"
  expect: "1110000"
- name: contains looks in strings, lists and mappings
  dialect: agent
  template: "{{ sys.contains('发票号', '票') }} {{ sys.contains([1, 2], 3) }} {{ sys.contains({'k': 0}, 'k') }}"
  expect: True False True
- name: contains is false for nothing, also in strict mode
  dialect: agent
  options: [strict]
  template: "{{ sys.contains('a', '') }} {{ sys.contains(none, 'a') }} {{ sys.contains(nope, 'a') }} {{ sys.contains([none], none) }}"
  expect: False False False False
- name: the parts of the state
  state: {task: {n: 2}, project: {p: [1]}, user: {tel: "139"}, space: {城市: 宁波}}
  template: "{{ sys.task.n + 1 }} {{ sys.project }} {{ sys.user['tel'] }} {{ space['城市'] }} {{ sys.space|length }}"
  expect: '3 {"p":[1]} 139 宁波 1'
- name: without a state its parts are empty mappings
  dialect: agent
  template: "{{ sys.task }}{{ sys.project }}{{ sys.user }}{{ sys.space }}{{ role.input }} {{ space.a is defined }}"
  expect: "{}{}{}{}{} False"
- name: a variable comes before the method of its name
  state: {space: {items: [7]}, input: {keys: k}, task: {a: 1}}
  template: "{{ space.items }} {{ role.input.keys }} {% for k, v in sys.task.items() %}{{ k }}={{ v }}{% endfor %}"
  expect: "[7] k a=1"
- name: changing a list from the state changes no state
  state: {space: {ids: [1]}}
  template: "{% set ids = space.ids %}{% do ids.append(2) %}{{ ids }}"
  expect: "[1,2]"
  after: {space: {ids: [1]}}
- name: data hides sys and space
  state: {space: {a: state}}
  data: {sys: {time: mine}, space: {a: data}}
  template: "{{ sys.time }} {{ space.a }}"
  expect: mine data
- name: the short names are built in only before a dot or a bracket
  dialect: agent
  template: "{{ role is defined }} {{ space is defined }} {{ chat_room is defined }} {{ sys is defined }}"
  expect: False False False True
- name: a mistyped function is suggested
  dialect: agent
  template: "{{ sys.datetme() }}"
  error: did you mean 'datetime'?
- name: a mistyped function is suggested one level down
  dialect: agent
  template: "{{ sys.chat_room.get_talk() }}"
  error: did you mean 'get_talks'?
- name: a mistyped variable is suggested
  state: {space: {order_id: 1}}
  template: "{{ space.orderid.x }}"
  error: did you mean 'order_id'?
- name: Jinja has no sys
  template: "{{ sys is defined }}"
  expect: "False"
- name: grading reads the data, also from an include and past a variable of the same name
  dialect: agent
  data: {input: {q: 1}, answer: a, right_answer: r, test_standard: s, other: o}
  files: {part: "{{ sys.test.answer }}"}
  template: "{% set answer = 'x' %}{% include 'part' %} {{ sys.test }}"
  expect: 'a {"input":{"q":1},"right_answer":"r","answer":"a","test_standard":"s"}'
- name: a file of the file tools
  state: {files: {plan.md: {summary: s, content: "# 计划\n"}}}
  template: "{{ sys.file('plan.md') }}[{{ sys.file('plans.md') }}]"
  expect: "# 计划\n[]"
  events: [{type: notice, message: "there is no file 'plans.md'; did you mean 'plan.md'?"}]
- name: documents come in the order asked for, and unknown ids are skipped
  state: &documents
    documents:
      - {id: x1, title: 运费, content: 满百包邮}
      - {id: "22", title: 发票, content: 随货寄出}
  template: "{{ sys.get_document(['22', 'no', 'x1']) }}"
  expect: "# 发票\n随货寄出\n\n# 运费\n满百包邮"
- name: one id stands for a list, and a number for its digits
  state: *documents
  template: "{{ space.get_document('x1') }}|{{ sys.get_documents_text(22) }}|{{ sys.get_documents_json(['x1']) }}"
  expect: "# 运费\n满百包邮|随货寄出|[{\"id\":\"x1\",\"title\":\"运费\",\"content\":\"满百包邮\"}]"
- name: no ids give no documents
  state: *documents
  template: "[{{ sys.get_document(none) }}{{ sys.get_documents_text(space.ids) }}]{{ sys.get_documents_json([]) }}"
  expect: "[][]"
