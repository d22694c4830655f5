/** The page: its editors, its address, and the worker that does the work. */

import { jinja } from "@codemirror/lang-jinja";
import { json } from "@codemirror/lang-json";
import { setDiagnostics } from "@codemirror/lint";
import type { Extension } from "@codemirror/state";
import { EditorView, lineNumbers } from "@codemirror/view";
import { minimalSetup } from "codemirror";

import { EXAMPLES } from "./examples.js";
import { CHOICES, type Diagnostic, EDITORS, type Shown, type Typed } from "./messages.js";
import { byId, element, show } from "./show.js";

/** The build puts the worker's code here, since a page in a file cannot load a worker from another. */
declare const WORKER_CODE: string;

// ---- What was typed ----

function makeEditor(id: string, language: Extension = []): EditorView {
  const listener = EditorView.updateListener.of(({ docChanged }) => {
    if (docChanged) {
      changed();
    }
  });
  const label = EditorView.contentAttributes.of({ "aria-label": id });
  return new EditorView({
    parent: byId(id),
    extensions: [minimalSetup, lineNumbers(), EditorView.lineWrapping, language, label, listener],
  });
}

const editors = {
  template: makeEditor("template", jinja()),
  data: makeEditor("data", json()),
  reply: makeEditor("reply"),
};
const choice = (name: string): HTMLSelectElement => byId(name) as HTMLSelectElement;

function readTyped(): Typed {
  const texts = EDITORS.map((name) => [name, editors[name].state.doc.toString()]);
  return Object.fromEntries([
    ...texts,
    ...CHOICES.map((name) => [name, choice(name).value]),
  ]) as Typed;
}

function writeTyped(typed: Partial<Typed>): void {
  for (const name of CHOICES) {
    const select = choice(name);
    select.value = typed[name] ?? "";
    select.selectedIndex = Math.max(select.selectedIndex, 0);
  }
  for (const name of EDITORS) {
    const editor = editors[name];
    editor.dispatch({
      changes: { from: 0, to: editor.state.doc.length, insert: typed[name] ?? "" },
    });
  }
  changed();
}

// ---- Evaluating it ----

const worker = new Worker(
  URL.createObjectURL(new Blob([WORKER_CODE], { type: "text/javascript" })),
);
/** The worker has one job at a time. What is typed meanwhile waits, and only its latest form is run. */
let isStale = false;

function changed(): void {
  const results = byId("results");
  isStale = results.ariaBusy === "true";
  if (!isStale) {
    results.ariaBusy = "true";
    worker.postMessage(readTyped());
  }
}

function underline(editor: EditorView, diagnostics: Diagnostic[]): void {
  const { doc } = editor.state;
  const marks = diagnostics.map(({ severity, message, line = 1, column = 1 }) => {
    const { from: start, text } = doc.line(Math.min(Math.max(line, 1), doc.lines));
    // A column counts characters, and the editor counts UTF-16 units.
    const from =
      start +
      Array.from(text)
        .slice(0, column - 1)
        .join("").length;
    return { severity, message, from, to: editor.state.wordAt(from)?.to ?? from };
  });
  editor.dispatch(setDiagnostics(editor.state, marks));
}

worker.onmessage = ({ data: shown }: MessageEvent<Shown>) => {
  byId("results").ariaBusy = "false";
  if (isStale) {
    changed();
    return;
  }
  show(shown);
  for (const name of EDITORS) {
    underline(
      editors[name],
      shown.diagnostics.filter(({ editor }) => editor === name),
    );
  }
  const typed = readTyped();
  markExample(typed);
  saveInAddress(typed);
};

// ---- The examples and the address ----

const buttons = EXAMPLES.map(({ name, typed }) => {
  const button = element("button", "", name);
  button.onclick = () => {
    writeTyped(typed);
  };
  return button;
});

function markExample({ template }: Typed): void {
  const current = EXAMPLES.findIndex(({ typed }) => typed.template === template);
  for (const [index, button] of buttons.entries()) {
    button.ariaPressed = String(index === current);
  }
  // The lesson stays while its example is being changed, so that the editors do not move.
  byId("lesson").textContent = EXAMPLES[current]?.lesson ?? byId("lesson").textContent;
}

let saving: number | undefined;

/** Browsers limit how often an address may change, so this waits for a pause in the typing. */
function saveInAddress(typed: Typed): void {
  clearTimeout(saving);
  saving = setTimeout(() => {
    history.replaceState(null, "", `#${new URLSearchParams(typed).toString()}`);
  }, 300);
}

function loadFromAddress(): void {
  const saved = new URLSearchParams(location.hash.slice(1));
  writeTyped(saved.has("template") ? Object.fromEntries(saved) : EXAMPLES[0].typed);
}

byId("examples").append(...buttons);
for (const name of CHOICES) {
  choice(name).onchange = changed;
}
onhashchange = loadFromAddress;
loadFromAddress();
