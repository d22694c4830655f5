- name: talks are chosen by sender, receiver, both or count
  state: &room
    talks:
      - {id: "1", from_role: 售前, to_role: human, message: 您好, send_time: "2026-08-01 08:00:00"}
      - {id: "2", from_role: 售前, to_role: 仓库, message: 有货吗, send_time: "2026-08-01 08:01:00"}
      - {id: "3", from_role: 仓库, to_role: 售前, message: 有, send_time: "2026-08-01 08:02:00"}
      - {id: "4", from_role: 售前, to_role: human, message: 明天发货, send_time: "2026-08-01 08:03:00"}
  template: >-
    {{ chat_room.get_talks('售前').id }} {{ chat_room.get_talks(none, '售前').id }}
    {{ chat_room.get_talks('售前', 'human').id }} {{ sys.chat_room.get_talks(count=3).id }}
    {{ chat_room.get_talks(to='human', count=1).id }} {{ chat_room.get_talks('无人').id }}
  expect: '["1","2","4"] ["3"] ["1","4"] ["2","3","4"] ["4"] []'
- name: a talk answers to both sets of names, and prints one
  state: *room
  template: "{% set t = chat_room.get_talks()[2] %}{{ t.sender }}>{{ t['receiver'] }}@{{ t.time }} {{ t }}"
  expect: '仓库>售前@2026-08-01 08:02:00 {"id":"3","from_role":"仓库","to_role":"售前","message":"有","send_time":"2026-08-01 08:02:00"}'
- name: the other names work for keys, fields and filters
  state: *room
  template: >-
    {{ chat_room.get_talks().receiver.last(2) }}
    {{ chat_room.get_talks().first(1).field(['sender', 'id']) }}
    {{ chat_room.get_talks()|selectattr('sender', 'eq', '仓库')|map(attribute='message')|list }}
  expect: '["售前","human"] [{"id":"1","sender":"售前"}] ["有"]'
- name: talks slice in both directions
  state: *room
  template: "{% set ids = chat_room.get_talks().id %}{{ ids[::-1] }} {{ ids[1::2] }} {{ ids[2:0:-1] }} {{ ids[9:] }} {{ ids + ['5'] }}"
  expect: '["4","3","2","1"] ["2","4"] ["3","2"] [] ["1","2","3","4","5"]'
- name: positions count from either end
  state: *room
  template: "{% set m = chat_room.get_talks().message %}{{ m.first[2] }} {{ m.last[2] }} {{ m.last[5] is defined }} {{ '有' in m }}"
  expect: 有货吗 有 False True
- name: an empty room has empty lists
  dialect: agent
  template: "{{ chat_room.get_talks().message.last(1) }} {{ chat_room.get_talks() is empty }} {{ chat_room.get_talks().first[1] is defined }}"
  expect: "[] True False"
- name: a negative count is refused
  state: *room
  template: "{{ chat_room.get_talks('', '', -1) }}"
  error: count cannot be negative
- name: an undefined sender does not match everyone
  state: *room
  template: "{{ chat_room.get_talks(who) }}"
  error: "'who' is undefined"
