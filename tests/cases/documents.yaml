- name: without an uploaded document, the pairs are plain variables and need no grant
  reply: |-
    <comment_author name="李审" /><outbset:task.DOC_location> here </outbset:task.DOC_location>|<outbset:task.DOC_comment>why</outbset:task.DOC_comment>|<outbset:task.DOC_content>new</outbset:task.DOC_content>
  state: {uploads: [notes.txt]}
  root: {uploads/notes.txt: here}
  expect: " here |why|new"
  after: {task: {comment_author: 李审, DOC_location: here, DOC_comment: why, DOC_content: new}}
- name: in a prompt, the document spells are text
  dialect: agent
  template: &taught <comment_author name="a" /><ppt_merge><slide>SVG</slide></ppt_merge><ppt_download filename="a.pptx" />
  expect: *taught
- name: an upload that is no Word document fails the pair
  reply: <outbset:task.DOC_location>a</outbset:task.DOC_location><outbset:task.DOC_comment>b</outbset:task.DOC_comment>
  args: [--allow=write]
  state: {uploads: [a.docx]}
  root: {uploads/a.docx: plain text}
  status: 3
  after: {task: {DOC_location: a, DOC_comment: null}}
- name: a slide outside ppt_merge is text
  reply: <slide><svg/></slide>
  expect: <slide><svg/></slide>
- name: ppt_merge needs its grant
  stage: output
  template: <ppt_merge><slide><svg/></slide></ppt_merge>
  root: {}
  error: write
- name: data cannot add a slide
  stage: output
  template: <ppt_merge>{{ text }}</ppt_merge>
  data: {text: <slide><svg/></slide>}
  args: [--allow=write]
  root: {}
  error: needs at least one <slide>
- name: a slide without a drawing is named
  stage: output
  template: <ppt_merge><slide><svg/></slide><slide>words</slide></ppt_merge>
  args: [--allow=write]
  root: {}
  error: slide 2 holds no <svg> element
- name: a malformed drawing is named, with its line
  stage: output
  template: "<ppt_merge><slide><svg>\n<text></svg></slide></ppt_merge>"
  args: [--allow=write]
  root: {}
  error: "cannot read slide 1: invalid XML in line 2"
- name: each slide counts as a program
  stage: output
  template: <ppt_merge>{% for _ in range(33) %}<slide><svg/></slide>{% endfor %}</ppt_merge>
  args: [--allow=write]
  root: {}
  error: --max-programs
- name: ppt_download links to the user's file before the shared one
  reply: <ppt_download filename="季度 1.pptx" /> <ppt_download filename="all.pptx" />
  args: [--allow=write, --link-base=/get]
  state: {user: {tel: "13800138000"}}
  root: {documents/13800138000/季度 1.pptx: "", documents/季度 1.pptx: "", documents/all.pptx: ""}
  expect: "[季度 1.pptx](/get/documents/13800138000/季度%201.pptx) [all.pptx](/get/documents/all.pptx)"
- name: ppt_download needs a file that is there
  stage: output
  template: <ppt_download filename="no.pptx" />
  args: [--allow=write]
  root: {}
  error: no.pptx
- name: ppt_download links to nothing else
  stage: output
  template: <ppt_download filename="a.txt" />
  args: [--allow=write]
  root: {documents/a.txt: ""}
  error: not a PowerPoint file
