- name: each reader has its folder, and trims the name
  template: "<read_file>\n 说明.txt\n</read_file>|<file>./sub//b.txt </file>|<myfile>说明.txt</myfile>|<skills_file>tax/notes.md</skills_file>"
  state: &user {user: {tel: "15500001111"}}
  root:
    documents/说明.txt: shared
    documents/sub/b.txt: below
    documents/15500001111/说明.txt: mine
    skills/skills/tax/notes.md: skill
  expect: shared|below|mine|skill
- name: a byte-order mark is dropped, and the rest is exact
  template: "<read_file>a</read_file>|<read_file>empty</read_file>"
  state: {}
  root: {documents/a: "\uFEFF\none\r\ntwo ", documents/empty: ""}
  expect: "\none\r\ntwo |"
- name: nothing in a file runs
  template: "<read_file>a</read_file>"
  state: *user
  root: {documents/a: &live "{{ 1 }} <my_tel> <read_file>a</read_file> {node_name}"}
  expect: *live
- name: a name can come from data and from another spell
  template: "<read_file><my_tel>/{{ name }}.md</read_file>"
  data: {name: plan}
  state: *user
  root: {documents/15500001111/plan.md: own}
  expect: own
- name: a tel may be a number
  template: "<myfile>a</myfile>"
  state: {user: {tel: 15500001111}}
  root: {documents/15500001111/a: own}
  expect: own
- name: a missing file is named
  template: "<myfile>gone.md</myfile>"
  state: *user
  root: {}
  error: "cannot read documents/15500001111/gone.md: it does not exist"
- name: a folder is not read
  template: "<read_file>sub</read_file>"
  state: {}
  root: {documents/sub/a: ""}
  error: it is a folder
- name: a file over the limit is refused
  template: "<read_file>a</read_file>"
  state: {}
  root: {documents/a: "123456"}
  args: [--max-file=5]
  error: [documents/a, --max-file]
- name: a file at the limit is read
  template: "<read_file>a</read_file>"
  state: {}
  root: {documents/a: "12345"}
  args: [--max-file=5]
  expect: "12345"
- name: reading needs a root
  template: "<myfile>a</myfile>"
  state: *user
  error: --root
- name: a personal file needs a user
  template: "<myfile>a</myfile>"
  state: {}
  root: {documents/a: shared}
  error: user.tel
- name: without a root, file is text and keeps its spaces
  template: "<file> {{ name }} </file>"
  data: {name: a}
  state: {}
  expect: "<file> a </file>"
- name: with a root, file is text over several lines and around another tag
  template: "<file>\na\n</file> <file><name>a</name></file> <file></file>"
  state: {}
  root: {documents/a: content}
  expect: "<file>\na\n</file> <file><name>a</name></file> <file></file>"
- name: a reply cannot read
  reply: &reads "<read_file>a</read_file><my_files_list><skills names=\"x\" />"
  state: *user
  root: {documents/a: content}
  expect: *reads

- name: the user's files are listed with subfolders, in order, without dot files
  template: "<my_files_list>|<my_files_list dir=\"b/\" />"
  state: *user
  root: &mine
    documents/15500001111/.owner: ""
    documents/15500001111/b/报告1.md: ""
    documents/15500001111/b/c/报告22.md: ""
    documents/15500001111/b.txt: ""
    documents/15500001111/[x].txt: ""
  expect: "[x].txt\nb.txt\nb/c/报告22.md\nb/报告1.md|c/报告22.md\n报告1.md"
- name: a glob matches a name or a path, by characters
  template: >-
    <my_files_list_v2 filter="??1.md" />|<my_files_list_v2 dir="b" filter="c/*" />|<my_files_list_v2 filter="[x]*" />
  state: *user
  root: *mine
  expect: "b/报告1.md|c/报告22.md|[x].txt"
- name: any other filter is a substring
  template: <my_files_list_v2 dir="" filter="告2" />|<my_files_list_v2 dir="b" filter="none" />
  state: *user
  root: *mine
  expect: "b/c/报告22.md|"
- name: a user who has saved nothing has no files, even in strict mode
  template: "[<my_files_list>]"
  state: *user
  root: {}
  options: [strict]
  expect: "[]"
- name: a missing subfolder gives a notice
  template: "[<folder_file-list>typo</folder_file-list>]"
  state: {}
  root: {}
  expect: "[]"
  events: [{type: notice, message: there is no folder documents/typo}]
- name: a shared folder's names include its subfolders, and its filter is no glob
  template: <folder_file-list> team </folder_file-list>|<folder_file-list dir="team" file_name_like="*" />
  state: {}
  root: {documents/team/z.md: "", documents/team/a*.md: "", documents/team/old/b.md: ""}
  expect: "a*.md\nold\nz.md|a*.md"
- name: the top of documents shows no other user's folder
  template: <folder_file-list dir="" />
  state: *user
  root:
    documents/15500001111/a: ""
    documents/202600017/a: ""
    documents/20260804/a: ""
    documents/lin/.owner: ""
  expect: "15500001111\n20260804"

- name: an access list matches whole numbers, under any marks
  template: <get_group_dirs dir="acl/访问权限.txt">
  state: *user
  root:
    documents/acl/访问权限.txt: "\uFEFF# 法务: 15500001111\r\n\r\n销售 ： 7、15500001111；8\r\nlab: 155000011112, 5500001111\r\nart:7 15500001111\r\nart: 15500001111,\r\n"
  expect: "art\n销售"
- name: a line of an access list that has no colon gives a notice
  template: <get_group_dirs dir="list">
  state: *user
  root: {documents/list: "a: 15500001111\nb 15500001111\n"}
  expect: a
  events: [{type: notice, message: "line 2 of documents/list is skipped: it is not 'folder: tel, tel'"}]

- name: only this conversation's uploads are read, by their last names
  template: <get_input_files>
  state: {uploads: [c7/b.txt, c7/a.txt]}
  root: {uploads/c7/a.txt: A, uploads/c7/b.txt: B, uploads/c8/z.txt: Z}
  expect: ""
  after: {task: {upload_files: [{name: b.txt, content: B}, {name: a.txt, content: A}]}}
- name: an upload that has no text gives a notice
  template: <get_input_files>
  state: {uploads: [bad.docx, a.txt]}
  root: {uploads/bad.docx: no zip, uploads/a.txt: A}
  events: [{type: notice}]
  after: {task: {upload_files: [{name: bad.docx, content: ""}, {name: a.txt, content: A}]}}
- name: an upload stays in uploads
  template: <get_input_files>
  state: {uploads: [../documents/a]}
  root: {documents/a: A}
  error: "holds '..'"
- name: a personal folder is read as the uploads are
  template: <parse_my_tmp_files dir="tmp" />
  state: *user
  root: {documents/15500001111/tmp/x/b: B, documents/15500001111/tmp/a: A, documents/15500001111/c: C}
  after: {task: {upload_files: [{name: a, content: A}, {name: x/b, content: B}]}}

- name: an attachment is the user's file before the shared one
  reply: <show_file name="a.pdf" /><show_file name="b.pdf">
  state: *user
  root: {documents/a.pdf: "", documents/b.pdf: "", documents/15500001111/a.pdf: ""}
  expect: ""
  events:
    - {type: attachment, path: documents/15500001111/a.pdf}
    - {type: attachment, path: documents/b.pdf}
- name: a missing file is not attached
  reply: <show_file name="a.pdf" />
  root: {}
  status: 3
  events: [{type: error}]
- name: a picture is an upload before any other file
  template: "<image> a.png </image><image>b.png</image>{% set p %}<read_img file=\"b.png\" />{% endset %}{{ p[0] }} {{ p.endswith('/root/documents/b.png') }}"
  state: {uploads: [c7/a.png]}
  root: {uploads/c7/a.png: "", documents/a.png: "", documents/b.png: ""}
  expect: / True
  events:
    - {type: picture, path: uploads/c7/a.png}
    - {type: picture, path: documents/b.png}
    - {type: picture, path: documents/b.png}
- name: a path in angle brackets is an image, without a root
  reply: "<图.PNG>\nsee <out/a(1).jpg> <//host/b.gif>"
  expect: "![图片](图.PNG)\nsee ![图片](out/a%281%29.jpg) ![图片](/host/b.gif)"
- name: images point under the link base, and names stay names
  reply: <out/a.jpg> <show_my_img name="a b#)[c]%.png" />
  state: *user
  root: {"documents/15500001111/a b#)[c]%.png": ""}
  args: ["--link-base=https://files.example/u/"]
  expect: "![图片](https://files.example/u/out/a.jpg) ![图片](https://files.example/u/documents/15500001111/a%20b%23%29%5Bc%5D%25.png)"
- name: no image leaves the link base
  reply: <../a.jpg>
  args: ["--link-base=https://files.example/u"]
  status: 3
  expect: <../a.jpg>
