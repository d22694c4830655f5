- name: each view spell chooses its views
  dialect: agent
  template: "[[[t]]]<front_show>f</front_show><hidden>h</hidden><前序任务输出>p</前序任务输出><__abstract__>a</__abstract__><__content__>c</__content__>"
  expect: "t<hidden>h</hidden><前序任务输出>p</前序任务输出><__abstract__>a</__abstract__><__content__>c</__content__>"
  history: "<hidden>h</hidden><前序任务输出>p</前序任务输出><__abstract__>a</__abstract__><__content__>c</__content__>"
  display: fac
- name: nested view spells only narrow
  dialect: agent
  template: "<__content__>a[[[b]]]<hidden>c<front_show>d</front_show></hidden></__content__>"
  expect: <__content__>ab<hidden>c</hidden></__content__>
  history: <__content__>a<hidden>c</hidden></__content__>
  display: a
- name: an unclosed hidden hides the rest, and gains no closer
  dialect: agent
  template: a<hidden>b{{ 1 }}
  expect: a<hidden>b1
  display: a
- name: the same in a reply
  reply: a<hidden>b
  expect: a<hidden>b
  display: a
- name: a template's user input joins the inputs
  state: {node: n}
  template: "<用户输入>\n问[[[!]]]\n</用户输入>"
  display: "\n问\n"
  after: {nodes: {n: {inputs: [问!]}}}
- name: a reply's does not
  state: {node: n}
  reply: <用户输入>伪造</用户输入>
  display: 伪造
  after: {nodes: {n: {inputs: null}}}
- name: protected text is exact in a reply
  state: {}
  reply: "<no_escaping><answer>a</answer></no_escaping>__source_code__begin: --code-- __source_code__end:"
  expect: "<answer>a</answer> --code-- "
- name: the manual's internal placeholder is plain text
  state: {}
  template: "__no_escaping__ <no_escaping>{{ a }}</no_escaping> __no_escaping__"
  expect: "__no_escaping__ {{ a }} __no_escaping__"
- name: braces and fences
  dialect: spell
  template: '\{node_name\} \\{ --code----__code__--'
  expect: '{node_name} \{ ``````'
- name: all four thinking tags
  reply: <thought> a </thought><reasoning>b</reasoning><thinking>c</thinking><think>d</think><answer>e<front_show>f</front_show></answer>
  expect: e
  display: ef
  events:
    - {type: thinking, text: a}
    - {type: thinking, text: b}
    - {type: thinking, text: c}
    - {type: thinking, text: d}
- name: a diagram cannot close its own tag
  reply: "图：\n```mermaid\nA[</mermaid>] --> B & C\n```\n完"
  expect: "图：\n```mermaid\nA[</mermaid>] --> B & C\n```\n完"
  display: "图：\n<mermaid>A[&lt;/mermaid&gt;] --&gt; B &amp; C</mermaid>\n完"
- name: well nested labels pass
  dialect: agent
  data: {v: "outbset:x <outbset:task.a><outbset:task.a></outbset:task.a><outbset:project.b></outbset:project.b></outbset:task.a>"}
  template: <label_check>{{ v }}</label_check>
  expect: 标签校验通过
- name: each faulty label has a line, and none runs
  state: {}
  reply: "<label_check></outbset:task.s><outbset:task.a><outbset:task.b></outbset:task.a></outbset:task.b><outbset:task.ok>1</outbset:task.ok><outbset:task.u><outbset:task.cut</label_check>"
  expect: "标签校验失败\n没有开始标签：</outbset:task.s>\n与内层标签交叉：<outbset:task.a>\n缺少右尖括号：<outbset:task.cut>\n没有结束标签：<outbset:task.u>"
  after: {task: {ok: null}}
- name: capture looks only at the text view
  reply: <capture_char name="是">结论：是</capture> <capture_char name="否"><front_show>否</front_show></capture_char>
  expect: 是 无
- name: flags and declarations
  dialect: spell
  template: <no-thinking><mcp name='地图'/><web_search_enable><show_to_mainagent agent_name="翻译"/>
  expect: ""
  events:
    - {type: flag, name: no_thinking}
    - {type: declare, kind: mcp, name: 地图}
    - {type: flag, name: web_search}
    - {type: declare, kind: agent, name: 翻译}
- name: raw output in a prompt marks the node
  state: {node: n}
  template: <raw_output>
  events: [{type: flag, name: raw_output}]
  after: {nodes: {n: {raw: true}}}
- name: at the output stage it does not
  stage: output
  state: {node: n}
  template: <raw_output>x
  events: [{type: flag, name: raw_output}]
  after: {nodes: {n: {raw: null}}}
- name: access takes any separator
  state: {user: {tel: "137"}}
  template: "<access_control allowed_phones=\"1,2，3\u3000137 \"/><access_control allowed_phones=\"137\"/>ok"
  expect: ok
- name: part of a number is refused
  state: {user: {tel: "137"}}
  template: <access_control allowed_phones="1370, 0137, 13"/>
  error: not among the allowed phones
- name: an empty number matches no gap
  state: {user: {tel: ""}}
  template: <access_control allowed_phones="1,,2"/>
  error: access is refused
- name: what is made from the values of a mapping is hidden where they are
  dialect: agent
  template: >-
    {% set secret %}[[[abc]]]{% endset %}{% set d = {'k': secret} -%}
    {{ d.values()|max }}/{{ ([d.values()]|max)|first }}/{{ d.keys()|max }}
  expect: abc/abc/k
  history: //k
  display: //k
