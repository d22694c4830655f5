- name: a state of the wrong shape is refused, with the key
  state: {talks: [{id: "1"}, oops]}
  template: anything
  error: "the state's talks[1] must be a mapping, not str"
- name: a key that starts with $ is refused
  state: {$runs: {}}
  template: anything
  error: cannot start with $
- name: changing what was read changes only that copy
  state: {task: {items: [1]}}
  template: >-
    {% set mine = sys.task['items'] %}{% do mine.append(2), sys.task.update(x=1) %}{{ mine }} <get:task.items>
  expect: "[1,2] [1]"
  after: {task: {items: [1], x: null}}
- name: a variable that is removed and set again goes to the end
  state: {task: {a: 1, b: 2}}
  stage: output
  template: <del var="a" /><set:task.c>3</set:task.c><set:task.a>4</set:task.a>{{ sys.task }}
  expect: '{"b":2,"c":"3","a":"4"}'
- name: a loop over the talks does not meet those that it adds
  state: {talks: [{id: "1", from_role: main, to_role: human, message: hi}]}
  stage: output
  template: >-
    {% for talk in sys.chat_room.get_talks('main') %}command=|<|notify(message={{ talk.message }})|>|{% endfor %}{{ sys.chat_room.get_talks('main').id }}
  expect: '["1","2"]'
- name: a new id passes those that are taken
  state: {talks: [{id: "4"}, {id: 3}]}
  reply: command=|<|notify(message="m")|>|
  after: {talks: [{}, {}, {id: "5"}]}
- name: next holds only what the latest run chose
  state: {next: [old]}
  reply: <goto nodename="a">x</goto><goto nodename="b">y</goto>
  after: {next: [a, b]}
- name: a run that chooses no node empties next
  state: {next: [old]}
  reply: just text
  after: {next: []}
- name: a dry run leaves the state as it was
  state: {task: {a: 1}}
  args: [--dry-run]
  reply: <set:task.a>2</set:task.a>command=|<|notify(message="m")|>|
  events: [{type: message, text: m}]
  after: {task: {a: 1}, talks: null}
