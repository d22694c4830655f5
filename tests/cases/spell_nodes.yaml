- name: a node's output, input and rounds
  state: {nodes: {需求_v2: {outputs: [a, [1]], inputs: [p, q]}}}
  template: "{需求_v2.输出} {需求_v2.输入} {exe_需求_v2_round} {exe_无_round}"
  expect: "[1] q 2 0"
- name: an unknown node is an error in strict mode
  state: {}
  options: [strict]
  template: "{无.输入}"
  error: there is no node '无'
- name: a longer fence holds a shorter one, and tildes fence too
  state: {nodes: {n: {outputs: ["用 ```x``` 吧\n````md\n```\na\n```\n````\n  ~~~\n  b\n\n  ~~~  \n"]}}}
  template: "{n.输出.code}|{n.输出.code_v2}"
  expect: "```\na\n```|```\na\n```\n\n  b\n"
- name: blocks with CRLF, empty and unclosed
  state: {nodes: {n: {outputs: ["```c\r\nint a;\r\n```\r\n```\n```\n```py\ncut"]}}}
  template: "{n.输出.code_v2}"
  expect: "int a;\n\n\n\ncut"
- name: an output without code is noticed
  state: {nodes: {n: {outputs: [prose]}}}
  template: "[{n.输出.code}]"
  expect: "[]"
  events: [{type: notice, message: "the output of 'n' has no fenced code block"}]
- name: files are named from documents, and listed sorted, once each
  state: {node: n, nodes: {n: {files: [documents/z.md, documents/报告/a.md, documents/z.md, documents/b.md]}}}
  template: "{n.输出.output_file}|<node_file_list>"
  expect: "b.md|b.md\nz.md\n报告/a.md"
- name: earlier outputs leave out start, the current node and those that have none
  state: &earlier
    node: 汇总
    nodes:
      start: {outputs: [<__abstract__>q</__abstract__>]}
      乙: {outputs: ["<__content__>\n文\n</__content__>"]}
      汇总: {outputs: [<__content__>mine</__content__>]}
      未: {}
      甲: {outputs: [<__abstract__>old</__abstract__>, <__abstract__>要</__abstract__><__content__>cut]}
  template: "{project_agent}"
  expect: "【乙】\n<__content__>\n文\n</__content__>\n\n【甲】\n<__abstract__>要</__abstract__><__content__>cut"
- name: summaries and contents leave out nodes without one
  state: *earlier
  template: "{all_pre_abstract}|{project_abstract}|{all_pre_content}|{project_content}"
  expect: "【甲】\n要|【甲】\n要|【乙】\n文|【乙】\n文"
- name: nothing has run
  dialect: spell
  template: "[{all_pre_agent}<node_file_list>]{tasks_flowchart}"
  expect: "[]flowchart TD"
- name: the flowchart keeps names as text, and adds unlisted successors
  state: {nodes: {写: {next: ["a\"] --> x\n", end]}, "a\"] --> x\n": {next: [写]}}}
  template: "{tasks_flowchart}"
  expect: |-
    flowchart TD
        n1["写"]
        n2["a#34;] --#62; x#10;"]
        n1 --> n2
        n3["end"]
        n1 --> n3
        n2 --> n1
- name: jumps replace the last run's choice, and add up within a run
  state: {node: a, next: [old], nodes: {a: {next: [b, c]}}}
  reply: "<goto nodename=\"c\">\n一\n</goto><goto nodename=\"b\">二</goto><goto nodename=\"c\">三</goto>"
  expect: ""
  events: [{type: goto, node: c, text: 一}, {type: goto, node: b, text: 二}]
  after: {next: [c, b], nodes: {c: {inputs: [一, 三]}, b: {inputs: [二]}}}
- name: a jump outside the successors has no effect
  state: {node: a, nodes: {a: {next: [b]}}}
  reply: <goto nodename="z">x</goto>
  status: 3
  expect: <goto nodename="z">x</goto>
  after: {nodes: {z: null}}
- name: its error lists the successors
  stage: output
  state: {node: a, nodes: {a: {next: [b]}}}
  template: <goto nodename="z">x</goto>
  error: "'z' cannot follow 'a'; the nodes that can are [\"b\"]"
- name: a jump needs a name
  stage: output
  template: <goto nodename="{{ '' }}">x</goto>
  error: needs a name
