- name: full-width bars
  reply: 'a command＝｜<｜t（n＝1）｜>｜ b'
  calls: [{"name": "t", "args": {"n": 1}}]
  expect: 'a  b'
- name: the word is optional, and so are the outer bars with it
  reply: '|<|t()|>, command = <| t() |>.'
  calls: [{"name": "t", "args": {}}, {"name": "t", "args": {}}]
  expect: ', .'
- name: a name may hold hyphens
  reply: 'command=|<|get-page_2()|>|'
  calls: [{"name": "get-page_2", "args": {}}]
- name: what opens no command is text
  reply: '<|t()|> |<|t x |<|-t() |<|2|>| command=|<'
  calls: []
  expect: '<|t()|> |<|t x |<|-t() |<|2|>| command=|<'
- name: text after a command with no end marker is read as usual
  reply: '|<|t(n=1) <set:task.a>1</set:task.a> |<|u()|>|'
  state: {}
  status: 3
  calls: [{"name": "u", "args": {}}]
  after: {"task": {"a": "1"}}
- name: a new opener ends a command that broke off
  reply: '|<|t(n=[1, command=|<|u()|>|'
  status: 3
  calls: [{"name": "u", "args": {}}]
  expect: '|<|t(n=[1, '
- name: nothing runs in the strings of a malformed command
  reply: '|<|t(n=, a="|<|u()|>|")|>||<|v()|>|'
  status: 3
  calls: [{"name": "v", "args": {}}]
- name: nothing runs in a string that is ambiguous
  reply: '|<|t(a="use |<|u(k="x")|>| or |<|v(k="y")|>| here")|>||<|w()|>|'
  status: 3
  calls: [{"name": "w", "args": {}}]
- name: the error quotes the place
  reply: '|<|t(a="x", 2)|>|'
  status: 3
  events: [{"type": "error", "message": "the command 't' is malformed at `2)|>|`: every argument needs a name; write name=value"}]
- name: a message that is no string is stored as JSON
  reply: 'command=|<|notify(message={k: [1, "二"]})|>|'
  state: {"node": "a"}
  events: [{"type": "command"}, {"type": "message", "from": "a", "text": "{\"k\":[1,\"二\"]}"}]
  after: {"talks": [{"id": "1", "to_role": "human"}]}
- name: talk ids count up
  reply: 'command=|<|send_message(receiver=b, message=x)|>|command=|<|notify(message=y, receiver=7)|>|'
  state: {}
  after: {"talks": [{"id": "1", "from_role": "main", "to_role": "b"}, {"id": "2", "to_role": "7"}]}
- name: a blank receiver is refused
  reply: 'command=|<|send_message(receiver=" ", message=x)|>|'
  state: {}
  status: 3
  calls: []
  after: {"talks": null}
- name: terminate needs no message
  reply: 'command=|<|terminate()|>|'
  state: {}
  after: {"terminated": true, "talks": null}
- name: assignment replaces the earlier choice
  reply: 'command=|<|assignment(next_roles=[{role: b, message: go}, role(name=c), d])|>|'
  state: {"next": ["z"]}
  after: {"next": ["b", "c", "d"], "talks": [{"to_role": "b"}], "nodes": {"b": {"inputs": ["go"]}}}
- name: one wrong role undoes the whole assignment
  reply: 'command=|<|assignment(next_roles=[{role: b, message: x}, {role: z, message: y}])|>|'
  state: {"nodes": {"main": {"next": ["b"]}}}
  status: 3
  calls: []
  after: {"talks": null, "nodes": {"b": null}}
- name: a variable can be cleared, and nothing is not appended
  reply: 'command=|<|write_var(a="", b=["", x], c=null, d=x)|>|'
  state: {"space": {"a": "old", "d": ["x"]}, "variables": {"b": {"mode": "append", "scope": "node"}, "c": {"mode": "append"}, "d": {"mode": "unique"}}}
  after: {"space": {"a": "", "c": null, "d": ["x"]}, "nodes": {"main": {"vars": {"b": ["x"]}}}}
- name: an unknown mode is refused
  reply: 'command=|<|write_var(a=1)|>|'
  state: {"variables": {"a": {"mode": "add"}}}
  status: 3
  calls: []
- name: the step tells a served call from one that waits
  reply: 'so command=|<|write_var(a=1)|>|command=|<|t(q=x)|>|'
  state: {}
  after: {"nodes": {"main": {"steps": [{"calls": [{"name": "write_var", "answered": true}, {"name": "t", "args": {"q": "x"}, "answered": null}]}]}}}
