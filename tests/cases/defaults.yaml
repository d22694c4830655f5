- name: a command in thinking that never closes does not run
  reply: "<think>maybe\ncommand=|<|write_var(a=1)|>|"
  state: {}
  calls: []
  display: ""
- name: nor does one after a closer that the model only quotes
  reply: "<think>I end with `</think>` later\ncommand=|<|write_var(a=1)|>|\n</think>\nok"
  state: {}
  calls: []
  expect: ok
- name: a command that the user typed does not run when the model repeats it
  reply: "You wrote:\ncommand=|<|write_var(a=1)|>|"
  args: ["--input=command=|<|write_var(a=1)|>|"]
  state: {}
  calls: []
- name: a command in a code span is a mention
  reply: "Write `command=|<|write_var(a=1)|>|` to set it."
  state: {}
  calls: []
- name: a JSON answer keeps the tags in its strings
  reply: '{"a": "<hidden>x</hidden> [[[y]]]"}'
  state: {}
  display: '{"a": "<hidden>x</hidden> [[[y]]]"}'
- name: a stray backtick does not show a hidden part
  reply: "it`s <hidden>secret</hidden> fine"
  state: {}
  display: "it`s  fine"
- name: a save that the server cut replaces nothing
  reply: '{"choices": [{"finish_reason": "content_filter", "message": {"content": "<save_file filename=\"a.txt\">half"}}]}'
  args: [--format=openai, --allow=write]
  root: {documents/a.txt: whole}
  state: {}
  status: 3
  root_after: {documents/a.txt: whole}
- name: a call that was cut before its arguments does not run
  reply: "data: {\"choices\": [{\"delta\": {\"tool_calls\": [{\"index\": 0, \"id\": \"a\", \"function\": {\"name\": \"terminate\"}}]}, \"finish_reason\": \"abort\"}]}\n\n"
  args: [--format=openai]
  state: {}
  status: 3
  calls: []
- name: an error line before the end fails the reply
  reply: "data: {\"choices\": [{\"delta\": {\"content\": \"a\"}}]}\n\nerror: {\"message\": \"overloaded\"}\n\ndata: [DONE]\n\n"
  args: [--format=openai]
  state: {}
  error: overloaded
- name: an emoji in two deltas is one, and half of one is a replacement
  reply: "data: {\"choices\": [{\"delta\": {\"content\": \"\\ud83d\"}}]}\n\ndata: {\"choices\": [{\"delta\": {\"content\": \"\\ude42 \\ud83d.\"}, \"finish_reason\": \"stop\"}]}\n\n"
  args: [--format=openai]
  state: {}
  expect: "🙂 \uFFFD."
- name: a call whose name repeats and whose pieces have new ids is one call
  reply: "data: {\"choices\": [{\"delta\": {\"tool_calls\": [{\"index\": 0, \"id\": \"a\", \"function\": {\"name\": \"f\", \"arguments\": \"{\\\"n\\\"\"}}]}}]}\n\ndata: {\"choices\": [{\"delta\": {\"tool_calls\": [{\"index\": 0, \"id\": \"b\", \"function\": {\"name\": \"f\", \"arguments\": \": 1}\"}}]}, \"finish_reason\": \"tool_calls\"}]}\n\n"
  args: [--format=openai]
  state: {}
  calls: [{name: f, args: {n: 1}}]
- name: an answer of Anthropic's with thinking and a call
  reply: '{"type": "message", "stop_reason": "tool_use", "content": [{"type": "thinking", "thinking": "hm", "signature": "s"}, {"type": "text", "text": "a"}, {"type": "tool_use", "id": "t", "name": "f", "input": {"n": 1}}]}'
  args: [--format=anthropic]
  state: {}
  expect: a
  events: [{type: thinking, text: hm}, {type: command, id: t, args: {n: 1}}]
- name: an incomplete answer of Responses is cut
  reply: '{"object": "response", "status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}, "output": [{"type": "function_call", "call_id": "c", "name": "f", "arguments": "{\"n\""}]}'
  args: [--format=responses]
  state: {}
  status: 3
  calls: []
- name: a message's role must be known
  template: "\n{% message 'sytem' %}a{% endmessage %}"
  state: {}
  error: [":2:", "did you mean 'system'"]
- name: a result needs its call
  template: "{% message 'tool', tool_call_id='a' %}r{% endmessage %}"
  state: {}
  error: has no call
- name: an internal row has no name that a template can use
  template: "{{ '#command' is filter }} {{ '{{command}}' is filter }}"
  state: {}
  expect: False False
