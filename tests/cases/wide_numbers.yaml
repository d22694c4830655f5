# Numbers that would lose their high half in a size of 32 bits.
- name: a width past 32 bits keeps the whole text
  template: "{{ 'abc def' | wordwrap(4294967297) }} {{ 'abc def' | truncate(4294967300) }}"
  expect: abc def abc def
- name: a range past 32 bits has its own last item
  template: "{{ range(4294967299) | last }} {{ range(4294967299) | reverse | first }}"
  expect: 4294967298 4294967298
- name: slices past 32 bits each get one item
  template: "{{ [1, 2] | slice(4294967297) | first }}"
  expect: "[1]"
- name: a field's number past 32 bits is no argument
  template: "{{ '{4294967296}'.format('a') }}"
  error: too large
- name: a list cannot be repeated past the limit on memory
  template: "{{ [1] * 4294967297 }}"
  error: the memory of this run
  deviates: it has no limit
- name: nor can a range be listed
  template: "{{ range(4294967297) | list }}"
  error: the memory of this run
  deviates: it has no limit
- name: nor can a text be padded
  template: "{{ 'a' | center(4294967299) }}"
  error: the memory of this run
  deviates: it has no limit
