- name: spells nest, and the inner ones run first
  reply: "<set:task.a>1<outbset:task.b>2</outbset:task.b></set:task.a>"
  state: {}
  after: {task: {a: "12", b: "2"}}
- name: what follows an unclosed spell still runs
  reply: "<set:task.a>x <set:task.b>y</set:task.b>"
  state: {}
  status: 3
  expect: "<set:task.a>x "
  after: {task: {a: null, b: y}}
  events: [{type: error, line: 1, column: 1}]
- name: a spell that fails undoes those inside it
  reply: "a\n<goto nodename=\"z\"><set:task.b>y</set:task.b></goto>"
  state: {node: n, nodes: {n: {next: [m]}}}
  status: 3
  display: "a\n"
  after: {task: {b: null}}
  events: [{type: error, line: 2}]
- name: allowed takes a spell's first word, or its whole name
  reply: "<set:task.a>1</set:task.a><outbset:task.b>2</outbset:task.b><outbset:task.c>3</outbset:task.c>"
  state: {nodes: {main: {allowed: [set, "outbset:task.b"]}}}
  status: 3
  after: {task: {a: "1", b: "2", c: null}}
- name: a stray backtick does not swallow a closing tag
  reply: "<set:task.a>it`s</set:task.a>ok"
  state: {}
  expect: ok
- name: but a real span holds one
  reply: "<answer>end with `</answer>` here</answer>"
  expect: "end with `</answer>` here"
- name: a fence may touch the tags around it
  reply: "<answer>```py\n\n<del var=\"a\" />\n```</answer>"
  expect: "```py\n\n<del var=\"a\" />\n```"
  events: [{type: notice, line: 3}]
- name: tildes fence too, and only a long enough run closes
  reply: "~~~~\n~~~\n--code--\n~~~~\n--code--"
  expect: "~~~~\n~~~\n--code--\n~~~~\n```"
- name: thinking that is unclosed in mid-reply is text
  reply: "a <think> <set:task.a>1</set:task.a>"
  state: {}
  expect: "a <think> "
- name: a late closing tag drops the effects before it
  reply: "<set:task.a>1</set:task.a> hmm</think>\n\nb"
  state: {}
  expect: b
  after: {task: {a: null}}
- name: declared thinking may repeat its opener
  reply: "<think>a</think>b"
  args: [--thinking]
  events: [{type: thinking, text: a}]
  expect: b
- name: a command in a body runs, and is kept out of it
  reply: "<set:task.a>x|<|f()|>|</set:task.a>"
  state: {}
  calls: [{name: f, args: {}}]
  after: {task: {a: x}}
- name: a body that the token limit cut does not run
  reply: "<save_to_file filename=\"a\">|<|terminate()|>|"
  args: [--truncated]
  status: 3
  calls: []
- name: unclosed hidden text hides the rest
  reply: "a<hidden>b"
  display: a
- name: a prompt's raw_output lasts for one reply
  reply: "<answer>a</answer>"
  state: {nodes: {main: {raw: true}}}
  expect: <answer>a</answer>
  after: {nodes: {main: {raw: null}}}
- name: a byte-order mark is skipped
  reply: "\uFEFF<answer>a</answer>"
  expect: a
