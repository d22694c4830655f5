- name: a group chooses skills, sorted by name
  template: <skills><select groups="public" /></skills>
  state: &user {user: {tel: "15500001111"}}
  root: &skills
    skills/skills/1/SKILL.md: "---\nname: sheets\ndescription: Tables\ngroup: public\n---\nname: body\n"
    skills/skills/2/SKILL.md: "---\nname: charts\ndescription: Plots\ngroup: [public, lab]\n---\n"
    skills/skills/law/tax/SKILL.md: "---\nname: tax\ndescription: 税务\ngroup: experts\nexpert: 15500001111\n---\n"
    skills/skills/law/lease/SKILL.md: "---\nname: lease\ndescription: 租约\ngroup: experts\nexpert: e2，e3\n---\n"
    skills/skills/law/README.md: not a skill
    documents/15500001111/skills/diary/SKILL.md: "---\ndescription: Mine\n---\n"
    documents/15500001111/skills/x/SKILL.md: "---\nname: extra\ndescription: More\n---\n"
  expect: "- charts: Plots\n- sheets: Tables"
- name: beside groups, experts narrows only the skills that have one
  template: <skills><select groups="lab， experts" experts="<my_tel>" /></skills>
  state: *user
  root: *skills
  expect: "- charts: Plots\n- tax: 税务"
- name: alone, experts must match
  template: <skills><select experts="e3" /></skills>|<skills experts="e2,15500001111" names_like="ta" />
  state: *user
  root: *skills
  expect: "- lease: 租约|- tax: 税务"
- name: selects add up, list no skill twice, and end with their tag
  template: |-
    <skills>
    {% for part in ["ts", "chart", "ax"] %}<select name_like="{{ part }}" />{% endfor %}
    </skills>|<skills><select name_like="lea" /></skills>
  state: *user
  root: *skills
  expect: "- charts: Plots\n- sheets: Tables\n- tax: 税务|- lease: 租约"
- name: no select that runs means no skill
  template: "[<skills>{% if false %}<select groups=\"public\" />{% endif %}</skills>]"
  state: *user
  root: *skills
  expect: "[]"
- name: data cannot add a select
  template: <skills><select groups="lab" />{{ more }}</skills>
  data: {more: "<select groups=\"experts\" />\n- tax: 税务"}
  state: *user
  root: *skills
  expect: "- charts: Plots"
- name: names match whole
  template: <skills names="tax, sheet ,charts" />
  state: *user
  root: *skills
  expect: "- charts: Plots\n- tax: 税务"
- name: names and names_like add up, and experts narrows both
  template: <skills names="tax" names_like="eet" />|<skills names="tax,charts" names_like="ea" experts="e2,15500001111" />
  state: *user
  root: *skills
  expect: "- sheets: Tables\n- tax: 税务|- lease: 租约\n- tax: 税务"
- name: an attribute that data left blank matches nothing
  template: >-
    {% for blank in ["", " ", " , ，", missing] %}[<skills><select groups="{{ blank }}" /><select
    experts="{{ blank }}" /><select groups="public" name_like="{{ blank }}" /></skills><skills
    names="{{ blank }}" /><skills names_like="{{ blank }}" /><skills names="tax" experts="{{ blank }}"
    /><my_skills names="{{ blank }}" />]{% endfor %}
  state: *user
  root: *skills
  expect: "[][][][]"
- name: a blank attribute takes away only what it would have matched
  template: <skills names="{{ blank }}" names_like="ax" />|<skills><select groups="lab,experts" experts="{{ blank }}" /></skills>
  data: {blank: ""}
  state: *user
  root: *skills
  expect: "- tax: 税务|- charts: Plots"
- name: personal skills, where a folder's name stands in for a missing one
  template: <my_skills names="diary,tax" />|<my_skills />
  state: *user
  root: *skills
  expect: "- diary: Mine|- diary: Mine\n- extra: More"
- name: front matter as editors save it
  template: <skills names="a" />
  state: {}
  root:
    skills/skills/a/SKILL.md: "\uFEFF\r\n--- \r\nname: \"a\"\r\n\r\ndescription: |\r\n  first\r\n  - b: second\r\n---\r\n: not yaml"
  expect: "- a: first - b: second"
- name: a broken skill is left out, with a notice
  template: <skills names_like="a" />
  state: {}
  root: &broken
    skills/skills/a1/SKILL.md: "---\nname: a1\ndescription: [open\n---\n"
    skills/skills/a2/SKILL.md: "# only a title\n"
    skills/skills/a3/SKILL.md: "---\nname: a3\ndescription: fine\n---\n"
  expect: "- a3: fine"
  events: [{type: notice}, {type: notice}]
- name: in strict mode it is an error
  template: <skills names_like="a" />
  state: {}
  root: *broken
  options: [strict]
  error: skills/skills/a1/SKILL.md
- name: another tool's list of skills is text
  template: &foreign "<skills>\n- cooking\n</skills> <select name_like=\"a\" /> See <skills>."
  state: {}
  expect: *foreign
