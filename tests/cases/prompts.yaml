- name: a tool has its description, its parameters and an example
  template: '{{ sys.tools_prompt(tools) }}'
  state: {}
  data: {"tools": [{"type": "function", "function": {"name": "find-room", "description": "Finds a room.", "parameters": {"properties": {"q": {"type": "string", "description": "a \"name\""}, "floor no": {"type": ["null", "integer"]}, "tags": {"type": "array", "items": {"enum": ["a", "b"]}}}, "required": ["q"]}}}, {"name": "ping"}]}
  expect: "find-room 工具介绍：Finds a room.\n- q（必填，string）：a \"name\"\n- floor no（可选，integer）\n- tags（可选，array）\nfind-room 工具指令：command=|<|find-room(q=\"a \\\"name\\\"\", \"floor no\"=1, tags=[\"a\"])|>|\n\nping 工具介绍：\nping 工具指令：command=|<|ping()|>|\n\n"
- name: a tool whose name no command can have
  template: '{{ sys.tools_prompt([{''name'': ''a.b''}]) }}'
  state: {}
  error: 'tool 1 needs a ''name'''
- name: variables are compact JSON, and other braces are text
  template: '{{ sys.write_var_prompt({''城市'': ''{variables_json}'', ''n'': [1]}) }}'
  state: {"prompts": {"output_var_prompt": "{x} {variables_json}"}}
  expect: '{x} {"城市":"{variables_json}","n":[1]}'
- name: a part that lacks its placeholder
  template: '{{ sys.write_var_prompt({}) }}'
  state: {"prompts": {"output_var_prompt": "{variables}"}}
  error: ["output_var_prompt", "{variables_json}"]
- name: a role stays in its cell
  template: '{{ sys.assignment_prompt([{''name'': ''a'', ''description'': ''x|y\nz''}, ''b'']) }}'
  state: {"prompts": {"choice_role_prompt": "pick"}}
  expect: "可选角色列表：\n| 角色 | 角色职责 |\n|-|-|\n| a | x\\|y z |\n| b |  |\n\npick"
- name: the node's part hides the state's
  template: '{{ sys.react_prompt([]) }}'
  state: {"prompts": {"prompt_step_part": "<{step}>", "prompt_think_part": "{react_times} {think} {return_value};", "prompt_guide_part": "more", "prompt_end_guide_part": "last"}, "nodes": {"main": {"prompts": {"prompt_guide_part": "own"}}}}
  expect: '<>own'
- name: the last round has the other guide
  template: '{% set s = [{''think'': ''t'', ''return_value'': [1]}] %}{{ sys.react_prompt(s, 3) }} {{ sys.react_prompt(s, 2) }} {{ sys.react_prompt(s, 0) }}'
  state: {"prompts": {"prompt_step_part": "<{step}>", "prompt_think_part": "{react_times} {think} {return_value};", "prompt_guide_part": "more", "prompt_end_guide_part": "last"}}
  expect: '<1 t [1];>more <1 t [1];>last <1 t [1];>last'
- name: a null result shows, and an unanswered call does not
  template: '{{ sys.react_prompt() }}'
  state: {"prompts": {"prompt_step_part": "<{step}>", "prompt_think_part": "{react_times} {think} {return_value};", "prompt_guide_part": "more", "prompt_end_guide_part": "last"}, "nodes": {"main": {"steps": [{"think": "t", "calls": [{"name": "a"}, {"name": "b", "result": null}, {"name": "c", "result": null, "answered": true}, {"name": "d", "result": {"k": true}}, {"name": "e", "error": "down"}]}]}}}
  expect: "<1 t null\n\n{\"k\":true}\n\n执行失败：down;>more"
- name: the default wording keeps the labels
  template: '{% set p = sys.react_prompt([{''think'': ''t'', ''return_value'': ''r''}]) %}{{ ''【思考】'' in p }} {{ ''【工具执行结果】：r'' in p }}'
  state: {}
  expect: 'True True'
- name: steps must be mappings
  template: '{{ sys.react_prompt([1]) }}'
  state: {}
  error: 'a step must be a mapping'
