- name: a node exists by an output, a tool result or a variable
  state: &nodes
    input: {user_input: 退款, 订单: {号: 7}}
    nodes:
      审核: {outputs: [旧, ok], vars: {title: 标题, 分: 9}}
      查询: {tools: {update: [{id: 1}], failed: null}}
      记录: {vars: {items: [1]}}
      等待: {inputs: [x], next: [审核]}
      fact-checker: {outputs: [{items: [a, b], 分: {总: 3}}]}
      列表: {outputs: [[{n: 1}, {n: 2}]]}
  template: "{% for n in ['审核', '查询', '记录', '等待', '无', 'input'] %}{{ role.exist(n)|int }}{% endfor %}"
  expect: "111000"
- name: the input has two names
  state: *nodes
  template: "{{ role.input.订单.号 }} {{ role.开始.user_input }}"
  expect: 7 退款
- name: a node's output and round
  state: *nodes
  template: "{{ role.审核.output }} {{ role.审核.round }} {{ role.记录.round }} {{ role['fact-checker'].output }}"
  expect: 'ok 2 0 {"items":["a","b"],"分":{"总":3}}'
- name: a variable wins over a string's method, unless it is called
  state: *nodes
  template: "{{ role.审核.output.title }} {{ role.审核.output.title() }} {{ role.审核.var.分 }} {{ role.审核.output.upper is defined }}"
  expect: 标题 Ok 9 False
- name: a node without an output has its variables
  state: *nodes
  options: [strict]
  template: "{{ role.记录.output.items }} {{ role.记录.var.items }} [{{ role.记录.output }}]"
  expect: "[1] [1] []"
- name: otherwise the name is a member of the output
  state: *nodes
  template: "{{ role['fact-checker'].output.items }} {{ role['fact-checker'].output.分.总 }} {{ role.列表.output.n }} {{ role.列表.output.last[1].n }}"
  expect: '["a","b"] 3 [1,2] 2'
- name: data called role is read as any data is
  state: *nodes
  data: {role: {审核: {output: {title: mine}}}}
  template: "{{ role.审核.output.title }}"
  expect: mine
- name: a tool may be named as a method is
  state: *nodes
  template: "{{ role.查询.update.id }} {{ role.查询.failed }} {{ 'update' in role.查询 }} {{ role.查询.other is defined }}"
  expect: "[1] None True False"
- name: a node prints as what it holds
  state: *nodes
  template: "{{ role.审核 }}"
  expect: '{"output":"ok","round":2,"var":{"title":"标题","分":9}}'
- name: going into a node that has not run names it and role.exist
  state: *nodes
  template: "{{ role.等待 is defined }}{{ role.等待.output }}"
  error: ["the node '等待'", "role.exist('等待')"]
- name: a mistyped node is suggested
  state: {nodes: {planner: {outputs: [p]}}}
  template: "{{ role.planer.output.x }}"
  error: did you mean 'planner'?
- name: several outputs skip the absent, and lists give their items
  state: *nodes
  template: "{{ role.get_roles_outputs(['列表', '无', '记录', '审核']) }}"
  expect: '[{"n":1},{"n":2},"ok"]'
- name: several outputs by a dotted path
  state: *nodes
  template: "{{ role.get_roles_outputs(['审核', 'fact-checker'], '分.总') }} {{ role.get_roles_outputs('fact-checker', 'items') }}"
  expect: '[3] ["a","b"]'
- name: printing an unknown node is noticed
  state: *nodes
  template: "[{{ role.无 }}]"
  expect: "[]"
  events: [{type: notice, message: "the node '无' has no output, tool result or variable yet, which role.exist('无') can tell"}]
- name: a listed node that has not run is just empty, also in strict mode
  state: *nodes
  options: [strict]
  template: "[{{ role.等待 }}]"
  expect: "[]"
