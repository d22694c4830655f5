- name: the run's names
  state: {agent: 导购, node: 接待, plan: [问, 答]}
  template: "{agent_name} {node_name} <get:current_node.name> {total_plan}"
  expect: '导购 接待 接待 ["问","答"]'
- name: without a state the node is main, and the rest is noticed
  dialect: spell
  template: "{node_name}[{agent_name}<my_tel><my_info>]"
  expect: "main[]"
  events:
    - {type: notice, message: "the state has no 'agent'"}
    - {type: notice, message: "the state has no 'user.tel'"}
    - {type: notice, message: "the state has no 'user'"}
- name: the weekday follows the clock
  state: {}
  args: ["--now=2027-01-03T00:00:09"]
  template: <current_time>
  expect: 2027-01-03 00:00:09 星期日
- name: the user
  state: {user: {name: 李, tel: "13900000001"}}
  template: "<my_tel/> <my_info>"
  expect: '13900000001 {"name":"李","tel":"13900000001"}'
- name: variables of each kind, with any name
  state: {task: {a.b: 1}, project: {表: {k: true}}, system: {版本: 2.0}}
  template: "<get:task.a.b> <get:project.表> $get:project.表$ <get:system.版本>"
  expect: '1 {"k":true} {"k":true} 2.0'
- name: a missing variable is noticed, with a suggestion
  state: {task: {summary: s}}
  template: "[<get:task.sumary>$get:project.p$<get:system.s>]"
  expect: "[]"
  events:
    - {type: notice, message: "there is no task variable 'sumary'; did you mean 'summary'?"}
    - {type: notice, message: "there is no project variable 'p'"}
    - {type: notice, message: "there is no system variable 's'"}
- name: other users' agents are not available
  state:
    user: {tel: "1"}
    agents:
      - {id: "1", name: 公, description: a, privacy: Public, owner: "2", prompt: secret}
      - {id: "2", name: 我, privacy: Personal, owner: "1"}
      - {id: "3", name: 他, description: c, privacy: Personal, owner: "2"}
  template: "<get:system.available_agents> <get:system.available_agents_public>"
  expect: >-
    [{"id":"1","name":"公","description":"a"},{"id":"2","name":"我","description":""}]
    [{"id":"1","name":"公","description":"a"}]
- name: a system variable replaces the list of agents
  state: {system: {available_agents: 无}, agents: [{id: "1", privacy: Public}]}
  template: <get:system.available_agents>
  expect: 无
- name: bset stores the trimmed text view, for spells and Jinja after it
  state: {}
  template: "<bset:task.v>\n a[[[b]]]<front_show>c</front_show> </bset:task.v><get:task.v>{{ sys.task.v }}"
  expect: abab
  display: aa
  after: {task: {v: ab}}
- name: set gives nothing, and a value may start with a tag
  state: {task: {page: old}}
  reply: "<set:task.page> <p>新</p>\n</set:task.page><set:project.other>1</set:project.other>"
  expect: ""
  after: {task: {page: <p>新</p>}, project: {other: "1"}}
- name: four project variables are pushed
  state: {}
  reply: "<set:project.show_main> a </set:project.show_main><set:project.list>b</set:project.list><set:project.talk>c</set:project.talk><set:project.show>d</set:project.show>"
  events:
    - {type: push, name: show_main, text: a}
    - {type: push, name: list, text: b}
    - {type: push, name: talk, text: c}
    - {type: push, name: show, text: d}
- name: outbset gives the body untrimmed, in its own views
  state: {}
  reply: "<outbset:task.t> a<hidden>b</hidden> </outbset:task.t><outbset:project.p>c<front_show>d</front_show></outbset:project.p>"
  expect: " a<hidden>b</hidden> c"
  display: " a cd"
  after: {task: {t: a<hidden>b</hidden>}, project: {p: c}}
- name: del removes a variable, and passes over one that is not there
  stage: output
  state: {task: {a: 1, b: 2}}
  template: '<del var="a"/><del var="z"/>{{ sys.task }}'
  expect: '{"b":2}'
  after: {task: {a: null, b: 2}}
- name: pages hold a hundred lines, and old ones go
  state: {task: {parse_str_3: old, parse_str_4: old}}
  template: "<parse_str>\n{% for i in range(200) %}{{ i }}\n{% endfor %}</parse_str>{{ sys.task.parse_str_1[-5:] }}|{{ sys.task.parse_str_2[:3] }}|{{ sys.task.parse_str_2[-3:] }}"
  expect: "98\n99|100|199"
  after: {task: {parse_str_pages: 2, parse_str_3: null, parse_str_4: null}}
- name: an empty text has no pages
  state: {}
  reply: "<parse_str> </parse_str>"
  after: {task: {parse_str_pages: 0, parse_str_1: null}}
