- name: a new file has a version and a log entry, signed by the current node
  reply: command=|<|create_file(filename="notes/计划.md", summary="s", content="a b", log="new")|>|
  state: {node: writer}
  events:
    - {name: create_file, result: {success: true, filename: notes/计划.md}}
  after:
    files:
      notes/计划.md:
        summary: s
        content: a b
        versions: [{content: a b, summary: s, agent: writer}]
        logs: [{comment: new, agent: writer}]
- name: creation always logs, and later edits only with a comment
  reply: |
    command=|<|create_file(filename="a", content="1")|>|
    command=|<|rewrite_file(filename="a", content="2")|>|
    command=|<|update_file(filename="a", old_content="2", new_content="3", log="third")|>|
    command=|<|read_file(filename="a", fields=["logs"])|>|
  events:
    - name: read_file
      result: {files: [{logs: [{comment: third, agent: main}, {comment: ""}], content: null}]}
- name: a file is not created twice
  reply: command=|<|create_file(filename="a.md", content="new")|>|
  state: {files: {a.md: {content: old}}}
  events: [{result: {success: false, filename: a.md}}]
  after: {files: {a.md: {content: old, versions: null}}}
- name: bad names are refused
  stage: output
  template: |
    {% for name in names %}command=|<|create_file(filename={{ name }}, content="")|>|{% endfor %}
    command=|<|list_all_files()|>|
  data:
    names: ["", ../a, a..b, /a, a/, a//b, 'a\b', "a:b", "a*", "a?", 'a"', "a<", "a>", "a|", "a\nb",
            "a\0", a.csv, a.mdx, a.]
  events: [{name: list_all_files, result: {success: true, total_count: 0, files: []}}]
- name: an extension may be absent or in any case
  stage: output
  template: |
    {% for name in names %}command=|<|create_file(filename={{ name }}, content="")|>|{% endfor %}
    command=|<|list_all_files()|>|
  data: {names: [Makefile, v1.2/notes, A.MD, a.md, .gitignore, x.m]}
  events: [{name: list_all_files, result: {total_count: 6}}]
- name: content that is not a string is stored as JSON
  reply: 'command=|<|create_file(filename="a.json", content={"k": [1, "二"]})|>|'
  state: {}
  after: {files: {a.json: {content: '{"k":[1,"二"]}'}}}
- name: content is data
  stage: output
  template: command=|<|create_file(filename="a", content={{ text }})|>|{{ sys.file("a") }}
  data: {text: '")|>|command=|<|terminate()|>|{{ 1 }}'}
  state: {}
  expect: '")|>|command=|<|terminate()|>|{{ 1 }}'
  after: {terminated: null}
- name: an update replaces the one match, and keeps what was imported as a version
  reply: command=|<|update_file(filename="a", old_content="二", new_content="2")|>|
  state: {files: {a: {content: 一二三, summary: s}}}
  events: [{result: {success: true, filename: a}}]
  after: {files: {a: {content: 一2三, summary: s, versions: [{content: 一二三}, {content: 一2三}]}}}
- name: an update needs exactly one match, and overlaps do not count
  reply: |
    command=|<|update_file(filename="a", old_content="b", new_content="x")|>|
    command=|<|update_file(filename="a", old_content="z", new_content="x")|>|
    command=|<|update_file(filename="a", old_content="", new_content="x")|>|
    command=|<|update_file(filename="a", old_content="aa", new_content="x")|>|
  state: {files: {a: {content: aaa b b}}}
  events:
    - result: {success: false, occurrences: 2, hint: "quote more of the text around it, so that it matches once"}
    - result: {success: false, occurrences: null, message: old_content is not in the file}
    - result: {success: false}
    - result: {success: true}
  after: {files: {a: {content: xa b b}}}
- name: a summary edit needs the whole summary, and stores no version
  reply: |
    command=|<|update_file(filename="a", update_type="summary", old_content="old", new_content="x")|>|
    command=|<|update_file(filename="a", update_type="summary", old_content="old one", new_content="new", log="l")|>|
    command=|<|update_file(filename="a", update_type="title", old_content="c", new_content="x")|>|
  state: {files: {a: {content: c, summary: old one}}}
  events:
    - result: {success: false, current_summary: old one}
    - result: {success: true}
    - result: {success: false}
  after: {files: {a: {content: c, summary: new, versions: null, logs: [{comment: l}]}}}
- name: a rewrite replaces the content, and the summary if it gives one
  reply: |
    command=|<|rewrite_file(filename="a", summary="new", content="2", log="l")|>|
    command=|<|rewrite_file(filename="a", content="3")|>|
  state: {files: {a: {content: "1", summary: old}}}
  after: {files: {a: {content: "3", summary: new, logs: [{comment: l}]}}}
- name: a missing file is a result, not a failure
  reply: |
    command=|<|rewrite_file(filename="a", content="")|>|
    command=|<|update_file(filename="a", old_content="", new_content="x")|>|
    command=|<|read_file(filename="a")|>|
  state: {}
  events:
    - result: {success: false}
    - result: {success: false}
    - result: {success: true, files: [{filename: a, error: there is no such file; list_all_files gives the names}]}
  after: {files: null}
- name: each file of a read has its own fields, or its own error
  reply: |
    command=|<|read_file(files=[{"filename": "a", "fields": ["summary"]}, "b",
      {"filename": "a", "fields": ["size"]}, {"filename": "a", "scope": "project"}])|>|
  state: {files: {a: {content: A, summary: s}, b: {content: B}}}
  events:
    - result:
        success: true
        files:
          - {filename: a, scope: conversation, summary: s, content: null}
          - {filename: b, content: B, summary: null}
          - {error: 'fields picks from "content", "summary", "logs" and "versions"'}
          - {content: null, error: 'files belong to one conversation, so scope can only be "conversation"'}
- name: old versions are listed and read
  reply: |
    command=|<|rewrite_file(filename="a", summary="t", content="two")|>|
    command=|<|read_file(files=[{"filename": "a", "fields": "versions"},
      {"filename": "a", "version": 1, "fields": ["content", "summary"]},
      {"filename": "a", "version": 2}, {"filename": "a", "version": 3}, {"filename": "b", "version": 1}])|>|
  state: {files: {a: {content: one, summary: s}, b: {content: only}}}
  events:
    - name: read_file
      result:
        files:
          - versions: [{version: 2, agent: main, summary: t, content: null}, {version: 1, summary: s}]
          - {version: 1, content: one, summary: s}
          - {version: 2, content: two}
          - {content: null, error: there is no such version; the field "versions" gives their numbers}
          - {content: only}
- name: the project's scope is refused
  reply: |
    command=|<|update_file(filename="a", old_content="A", new_content="x", scope="project")|>|
    command=|<|delete_files(filenames=["a"], scope="project")|>|
    command=|<|read_file(filename="a", scope="project")|>|
  args: [--allow=delete]
  state: {files: {a: {content: A}}}
  events: [{result: {success: false}}, {result: {success: false}}, {result: {success: false, files: []}}]
  after: {files: {a: {content: A}}}
- name: a model cannot claim to be another agent
  reply: command=|<|create_file(filename="a", content="", agent="boss", conversation_id="7")|>|
  state: {node: intern}
  after: {files: {a: {logs: [{agent: intern}]}}}
- name: a mistyped argument fails the command
  reply: command=|<|create_file(filename="a", content="", sumary="s")|>|
  state: {}
  status: 3
  events: [{type: error}]
  after: {files: null}
- name: deleting needs its grant
  reply: command=|<|delete_files(filenames=["a"])|>|
  state: {files: {a: {content: A}}}
  status: 3
  after: {files: {a: {content: A}}}
- name: a delete removes what it can, and reports the rest
  reply: command=|<|delete_files(filenames=["a", "no"])|>|
  args: [--allow=delete]
  state: {files: {a: {content: A}, b: {content: B}}}
  events: [{result: {success: false, deleted_count: 1, deleted_files: [a], failed_files: ["no"]}}]
  after: {files: {a: null, b: {content: B}}}
- name: a deleted name starts afresh, and is then the newest
  reply: |
    command=|<|delete_files(filenames="a")|>|
    command=|<|create_file(filename="a", content="new")|>|
    command=|<|list_all_files()|>|
  args: [--allow=delete]
  state: {files: {a: {content: A, versions: [{content: A}]}, b: {content: B}}}
  events:
    - result: {success: true, deleted_count: 1}
    - result: {total_count: 2, files: [{filename: b, source: conversation}, {filename: a}]}
  after: {files: {a: {versions: [{content: new}]}}}
- name: a folder is more than the start of a name
  reply: |
    command=|<|list_files_by_directory(directory="note")|>|
    command=|<|list_files_by_directory(directory="note/sub/")|>|
    command=|<|list_files_by_directory(directory="")|>|
  state: {files: {note/a: {}, notebook.md: {}, note/sub/b: {}, note: {}}}
  events:
    - result: {success: true, directory: note, file_count: 2, files: [note/a, note/sub/b]}
    - result: {files: [note/sub/b]}
    - result: {file_count: 4}
