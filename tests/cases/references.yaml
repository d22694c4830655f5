- name: a bare name is the latest output, with its type
  state: &nodes
    nodes:
      draft: {outputs: [v1, v2, v3]}
      评分: {outputs: [{分: 6}, {分: 8}]}
      idle: {next: [draft]}
  template: "{{draft}} {{评分}} {{ 评分.分 + 1 }}"
  expect: 'v3 {"分":8} 9'
- name: a count gives the newest, oldest first
  state: *nodes
  template: "{{draft:2}}/{{评分:all}}/{{draft:1}}"
  expect: "v2\n\n---\n\nv3/{\"分\":6}\n\n---\n\n{\"分\":8}/v3"
- name: a joint reference goes round by round, past members that are used up
  state: *nodes
  template: "{{评分|idle:2|draft:all}}"
  expect: "评分-round1output: {\"分\":8}\ndraft-round1output: v1\ndraft-round2output: v2\ndraft-round3output: v3"
- name: a node named twice keeps both counts
  dialect: graph
  state: *nodes
  template: "{{draft|draft:2}}"
  expect: "draft-round1output: v3\ndraft-round1output: v2\ndraft-round2output: v3"
- name: a node that has not run is empty, also in strict mode
  state: *nodes
  options: [strict]
  template: "[{{idle}}{{idle:all}}{idle.输出}{idle.输入}{idle.输出.code}{idle.输出.output_file}]"
  expect: "[]"
- name: an unknown node gives a notice with a suggestion
  dialect: graph
  state: *nodes
  template: "[{{drfat:2}}]"
  expect: "[]"
  events: [{type: notice, message: "there is no node 'drfat'; did you mean 'draft'?", line: 1}]
- name: an unknown member is an error in strict mode
  state: *nodes
  options: [strict]
  template: "{{draft:1|ghost:1}}"
  error: there is no node 'ghost'
- name: an empty member is no unknown node
  dialect: graph
  state: *nodes
  options: [strict]
  template: "{{draft|}}"
  expect: "draft-round1output: v3"

- name: private parts stay out of display by every route
  state: &private
    nodes:
      w: {outputs: ["a<hidden>1</hidden>b<前序任务输出>2</前序任务输出>c"]}
  template: >-
    {{w}} {{w:1}} {{w:1|}} {w.输出} {{role.w.output}} {all_pre_agent} {{ role.get_roles_outputs(['w'])[0] }}
    {{ w ~ '!' }} {{ w[0:12] }} {% set x %}{{w}}{% endset %}{{ x|trim }} {{ [w, w]|join('+') }} <<role.w.output>>
  display: "abc abc w-round1output: abc abc abc 【w】\nabc abc abc! a abc abc+abc abc"
- name: private parts stay in the other views
  state: *private
  template: "{{w}}"
  expect: "a<hidden>1</hidden>b<前序任务输出>2</前序任务输出>c"
  history: "a<hidden>1</hidden>b<前序任务输出>2</前序任务输出>c"
- name: a filter's result is private if any of its input was
  state: *private
  template: "[{{ w|upper }}{{ w|replace('hidden', 'b') }}{{ w.swapcase() }}{{ '%s' % w }}{{ role.w|tojson }}{{ role.w|pprint }}]"
  display: "[]"
- name: private parts of a structured output, with their escapes
  state: {nodes: {w: {outputs: [{k: ["a\n<hidden>\"1\"\n</hidden>b"], n: 1}]}}}
  template: "{{w}} {{ role.w }} {{ w.k[0] }}"
  display: "{\"k\":[\"a\\nb\"],\"n\":1} {\"output\":{\"k\":[\"a\\nb\"],\"n\":1},\"round\":1,\"var\":{}} a\nb"
- name: private parts nest, repeat and may be unclosed
  state: {nodes: {w: {outputs: ["a<hidden>1<hidden>2</hidden>3</hidden>b<hidden></hidden>c<hidden>4"]}}}
  template: "{{w}}!"
  display: abc!
- name: a forged closer reveals nothing
  state: {nodes: {w: {outputs: ["</hidden>a<hidden>名字</hidden>底价</hidden>b"]}}}
  template: "{{w}}"
  display: "</hidden>ab"
- name: an unclosed tag for earlier output is text
  state: {nodes: {w: {outputs: ["<前序任务输出>1</前序任务输出>见<前序任务输出>标签"]}}}
  template: "{{w}}"
  display: 见<前序任务输出>标签
- name: code and summaries inside a private part stay private
  state: {nodes: {w: {outputs: ["<hidden>\n```\nkey\n```\n<__abstract__>s</__abstract__></hidden>"]}}}
  template: "[{w.输出.code}]{all_pre_abstract}"
  expect: "[key]【w】\ns"
  display: "[]【w】\n"
- name: choosing among outputs keeps each one's views
  state: {nodes: {a: {outputs: [[{k: x<hidden>1</hidden>}, {k: y}]], vars: {n: 2}}}}
  template: "{{ a.k }} {{ a.last(1) }} {{ a.first[1].k }} {{ a.field('k') }} {{ role.a.output.n }}"
  display: '["x","y"] [{"k":"y"}] x [{"k":"x"},{"k":"y"}] 2'
- name: an earlier round's private parts stay out of the ReAct prompt's display
  state:
    prompts: {prompt_step_part: "{step}", prompt_think_part: "{react_times}{think}{return_value}", prompt_guide_part: "."}
    nodes: {main: {steps: [{think: a<hidden>1</hidden>b, calls: []}]}}
  template: "{{ sys.react_prompt() }}"
  expect: 1a<hidden>1</hidden>b.
  display: 1ab.
- name: private parts stay private in Python's notation, and through an iterator
  state: {nodes: {w: {outputs: ["a<hidden>1\n</hidden>"]}}}
  template: "{{ namespace(k=w) }} {{ {'k': w}.values() }} [{{ role.w|items|urlencode }}] {{ [[1, 2]]|select|urlencode }}"
  display: "<Namespace {'k': 'a'}> dict_values(['a']) [] 1=2"
