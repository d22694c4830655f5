- name: a saved body loses one newline, and joins the node's files
  reply: "<save_to_file filename=\"out/a.md\">\r\n\n x \n</save_to_file><save_to_file filename='e'></save_to_file>"
  state: &user {user: {tel: "15500001111"}, node: writer}
  root: {documents/out/a.md: old}
  args: &write [--allow=write]
  expect: ""
  root_after: {documents/out/a.md: "\n x \n", documents/e: ""}
  events: [{type: file, action: save, path: documents/out/a.md}]
  after: {nodes: {writer: {files: [documents/out/a.md, documents/e]}}}
- name: the chosen folder serves only the two plain saves
  reply: >-
    <save_doc_to dir="2026/八月/" /><save_to_file filename="a">1</save_to_file><save_to_file_dir
    filename="b">2</save_to_file_dir><save_to_myself_dir filename="c">3</save_to_myself_dir><show_file
    name="a" /><save_file> d </save_file>4
  state: *user
  root: {}
  args: *write
  expect: "4"
  events: [{type: attachment, path: documents/2026/八月/a}]
  after: {save_folder: 2026/八月}
  root_after:
    documents/2026/八月/a: "1"
    documents/b: "2"
    documents/15500001111/c: "3"
    documents/15500001111/.owner: ""
    documents/2026/八月/d: "4"
- name: the choice lasts for the conversation, until an empty one
  reply: <save_to_file filename="a">1</save_to_file><save_doc_to dir="" /><save_to_file filename="a">2</save_to_file>
  state: {save_folder: kept}
  root: {}
  args: *write
  root_after: {documents/kept/a: "1", documents/a: "2"}
- name: another user's folder cannot be chosen
  template: <save_doc_to dir="15500002222/in" />
  state: *user
  root: {}
  error: another user's
- name: the text after save_file stays, and its spells do not run
  reply: "intro <save_file>a.md</save_file>\none <set:task.v>1</set:task.v><save_file>b.md</save_file>two"
  state: {}
  root: {}
  args: *write
  expect: "intro \none <set:task.v>1</set:task.v>two"
  after: {task: {v: null}}
  root_after: {documents/a.md: "one <set:task.v>1</set:task.v>", documents/b.md: two}
- name: llm comes off the names of spells only
  reply: >-
    <save_to_skill dir="s/SKILL.md"><llmbset:task.名>1</llmbset:task.名> <llmread_file>a</llmread_file>
    <llmdel var="k"/> <llm用户输入> </llmcapture> <llm> <llmdelta> llmmy_tel <llmllmmy_tel> <llm</save_to_skill>
  root: {}
  args: ["--allow=write,publish"]
  root_after:
    skills/skills/s/SKILL.md: >-
      <bset:task.名>1</bset:task.名> <read_file>a</read_file>
      <del var="k"/> <用户输入> </capture> <llm> <llmdelta> llmmy_tel <llmllmmy_tel> <llm
- name: appends keep their order, and make the file
  reply: >-
    <append_to_dir_safe dir="log/a">1</append_to_dir_safe><append_to_dir_safe dir="log/a">2</append_to_dir_safe><append_to_dir_safe
    dir="b">3</append_to_dir_safe><append_to_dir_safe dir="log/a">4</append_to_dir_safe>
  root: {documents/b: "0"}
  args: *write
  events: [{type: file, action: append, path: documents/log/a}]
  root_after: {documents/log/a: "124", documents/b: "03"}
- name: uploads are copied by their last names
  template: <copy_to_mydir dir="in" /><save_upload_file dir="team" />
  state: {user: {tel: lin}, uploads: [c7/a.txt]}
  root: {uploads/c7/a.txt: A, uploads/c7/b.txt: B}
  args: *write
  events: [{type: file, action: copy, path: documents/.user-lin/in/a.txt}]
  root_after:
    documents/.user-lin/in/a.txt: A
    documents/.user-lin/in/b.txt: null
    documents/.user-lin/.owner: ""
    documents/team/a.txt: A
    documents/team/.owner: null
    uploads/c7/a.txt: A
- name: a copy that fails halfway copies nothing, and the next spell still runs
  reply: <save_upload_file dir="in" /><show_file name="in/a" /><save_to_file filename="in">file</save_to_file>
  state: {uploads: [a, 访问权限.txt]}
  root: {uploads/a: A, uploads/访问权限.txt: "all: 1"}
  args: *write
  status: 3
  events: [{type: error}, {type: error}, {type: file, path: documents/in}]
  root_after: {documents/in: file}
- name: a file that is no Word document has no images
  template: <docx_img_to_mydir dir="img" file="a.docx" />
  state: *user
  root: {documents/a.docx: plain}
  args: *write
  error: a.docx

- name: a path that starts with documents is from the root, whatever folder was chosen
  stage: output
  template: >-
    <save_doc_to dir="out" /><save_to_file filename="documents/<my_tel>/a">1</save_to_file><save_to_file_dir
    filename="./documents/documents/<my_tel>/b">2</save_to_file_dir><append_to_dir_safe
    dir="documents/log">3</append_to_dir_safe><save_upload_file dir="documents" /><save_doc_to
    dir="documents/<my_tel>/r/" /><save_file>c</save_file>4
  state: {user: {tel: "15500001111"}, uploads: [up]}
  root: {uploads/up: U}
  args: *write
  after: {save_folder: 15500001111/r}
  root_after:
    documents/15500001111/a: "1"
    documents/15500001111/b: "2"
    documents/log: "3"
    documents/up: U
    documents/15500001111/r/c: "4"
    documents/documents: null
    documents/out: null
- name: a stored choice may start with documents
  reply: <save_to_file filename="a">1</save_to_file>
  state: {user: {tel: lin}, save_folder: documents/lin/r}
  root: {}
  args: *write
  root_after: {documents/.user-lin/r/a: "1", documents/documents: null, documents/lin: null}
- name: without a user, the path of the user's folder is not a shared one
  stage: output
  template: <save_to_file filename="documents/<my_tel>/a">1</save_to_file>
  state: {}
  root: {}
  args: *write
  error: there is no user
- name: a path from the root does not take a spell out of its folder, or to the folder itself
  reply: >-
    <save_to_myself_dir filename="documents/a">1</save_to_myself_dir><del_from_myself_dir
    filename="documents/a" /><rename from="b" to="documents/b" /><del_my_dir dir="documents/15500001111" /><rename
    from="documents/15500001111/" to="x" /><save_to_skill dir="documents/15500001111/skills/s">1</save_to_skill><save_to_file
    filename="documents">1</save_to_file>
  state: *user
  root: {documents/a: A, documents/15500001111/b: B}
  args: ["--allow=write,delete,publish"]
  status: 3
  events: [&refused {type: error}, *refused, *refused, *refused, *refused, *refused, *refused]
  root_after: {documents/a: A, documents/15500001111/b: B, .staging: null}
- name: a personal subfolder may be called documents
  stage: output
  template: >-
    <save_to_myself_dir filename="./documents/a">1</save_to_myself_dir><my_files_list
    dir="documents">|<myfile>documents/<my_tel>/documents/a</myfile>
  state: *user
  root: {}
  args: *write
  expect: a|1
  root_after: {documents/15500001111/documents/a: "1"}

- name: later spells see what is pending
  stage: output
  template: &pending >-
    <save_to_myself_dir filename="d/new">N</save_to_myself_dir><append_to_dir_safe
    dir="<my_tel>/d/old">+</append_to_dir_safe><del_from_myself_dir filename="d/gone" /><rename
    from="d" to="e/f" /><save_to_myself_dir filename="d">D</save_to_myself_dir><my_files_list>|<myfile>e/f/old</myfile><myfile>e/f/new</myfile><myfile>e/f/deep/x</myfile><myfile>d</myfile>
  state: *user
  root: &before
    documents/15500001111/d/old: O
    documents/15500001111/d/gone: G
    documents/15500001111/d/deep/x: X
  args: &all ["--allow=write,delete"]
  expect: &seen "d\ne/f/deep/x\ne/f/new\ne/f/old|O+NXD"
  events:
    - {type: file, action: delete, path: documents/15500001111/d/gone}
    - {type: file, action: rename, path: documents/15500001111/e/f, from: documents/15500001111/d}
  root_after:
    documents/15500001111/d: D
    documents/15500001111/e/f/old: O+
    documents/15500001111/e/f/new: "N"
    documents/15500001111/e/f/gone: null
- name: a dry run sees the same, and writes nothing
  stage: output
  template: *pending
  state: *user
  root: *before
  args: ["--allow=write,delete", --dry-run]
  expect: *seen
  root_after: {documents/15500001111/d/old: O, documents/15500001111/e: null, .staging: null}
- name: a deleted folder comes back empty
  stage: output
  template: <del_my_dir dir="d" /><save_to_myself_dir filename="d/deep/y">Y</save_to_myself_dir><my_files_list>
  state: *user
  root: *before
  args: *all
  expect: d/deep/y
  root_after: {documents/15500001111/d/deep/x: null, documents/15500001111/d/deep/y: "Y"}
- name: a loop's saves all last
  stage: output
  template: >-
    {% for n in range(300) %}<save_to_file filename="n/{{ n }}">{{ n * n }}</save_to_file>{% endfor
    %}<read_file>n/7</read_file> <folder_file-list dir="n" file_name_like="99" />
  root: {}
  args: *write
  expect: "49 199\n299\n99"
  root_after: {documents/n/0: "0", documents/n/299: "89401"}
- name: endless saves meet the limit on steps
  stage: output
  template: '{% for n in range(100000) %}<save_to_file filename="{{ n }}">x</save_to_file>{% endfor %}'
  root: {}
  args: *write
  error: --max-steps
- name: what turns out to be thinking saves nothing
  reply: "<save_to_file filename=\"a\">draft</save_to_file>\n</think>\n<append_to_dir_safe dir=\"a\">final</append_to_dir_safe>"
  root: {}
  args: *write
  root_after: {documents/a: final}

- name: each delete takes its own kind, and a rename replaces nothing
  reply: >-
    <del_my_dir dir="d/old" /><del_from_myself_dir filename="d" /><del_from_myself_dir filename="none" /><del_my_dir
    dir="./" /><rename from="d/old" to="d/gone" /><rename from="d" to="d/deep/d" /><rename from="none" to="x" /><rename from="d" to="d/old/x" />
  state: *user
  root: *before
  args: *all
  status: 3
  events: [&e {type: error}, *e, *e, *e, *e, *e, *e, *e]
  root_after: {documents/15500001111/d/old: O, documents/15500001111/d/gone: G, .staging: null}
- name: a save replaces no folder, and goes through no file
  reply: >-
    <save_to_myself_dir filename="d">1</save_to_myself_dir><save_to_myself_dir filename="d/old/x">1</save_to_myself_dir><save_to_file
    filename="">1</save_to_file>
  state: *user
  root: *before
  args: *write
  status: 3
  events: [*e, *e, *e]
  root_after: {.staging: null}
- name: dot files and access lists are the host's
  reply: >-
    <save_to_file filename="x/.owner">1</save_to_file><save_to_file filename=".git/config">1</save_to_file><append_to_dir_safe
    dir="g/访问权限.txt">1</append_to_dir_safe><rename from="a" to="访问权限.txt" /><del_from_myself_dir filename=".owner" />
  state: {user: {tel: lin}}
  root: {documents/lin/.owner: "", documents/lin/a: A}
  args: *all
  status: 3
  events: [*e, *e, *e, *e, *e]
  root_after: {.staging: null}
- name: a root alone allows no change
  reply: >-
    <save_to_file filename="a">1</save_to_file><save_to_file_dir filename="a">1</save_to_file_dir><save_to_myself_dir
    filename="a">1</save_to_myself_dir><save_to_skill dir="a">1</save_to_skill><append_to_dir_safe dir="a">1</append_to_dir_safe><copy_to_mydir
    dir="a" /><save_upload_file dir="a" /><del_my_dir dir="d" /><del_from_myself_dir filename="d/old" /><rename
    from="d" to="e" /><save_file>a</save_file>1
  state: *user
  root: *before
  status: 3
  events: [*e, *e, *e, *e, *e, *e, *e, *e, *e, *e, *e]
  root_after: {.staging: null}
- name: in a prompt, a save is text
  template: &taught <save_to_file filename="a">text</save_to_file>
  state: {}
  root: {}
  args: *write
  expect: *taught
  root_after: {documents/a: null}
