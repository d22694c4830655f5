/** Puts results on the page. All of them go in as text, and never as HTML. */

import type { Diagnostic, Pane, Shown } from "./messages.js";

export function byId(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) {
    throw new Error(`the page has no #${id}`);
  }
  return found;
}

export function element(
  tag: string,
  className: string,
  ...children: (Node | string)[]
): HTMLElement {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function marked({ text, spans = [] }: Pane): (Node | string)[] {
  const marks = spans.map(({ start, end, origin }) =>
    element("mark", origin, text.slice(start, end)),
  );
  return [...marks, text.slice(spans.at(-1)?.end ?? 0)];
}

function showPanes(id: string, panes: Pane[]): void {
  const rows = panes.flatMap((pane) => [
    element("dt", "", pane.label),
    element("dd", "", element("pre", "", ...marked(pane))),
  ]);
  byId(id).replaceChildren(...rows);
}

function itemOf({ severity, message, editor, line, column, excerpt }: Diagnostic): HTMLElement {
  const place = editor && line ? `${editor}:${String(line)}:${String(column)}: ` : "";
  const report = `${place}${severity}: ${message}\n${excerpt ?? ""}`;
  return element("li", severity, element("pre", "", report.trimEnd()));
}

export function show(shown: Shown): void {
  byId("diagnostics").replaceChildren(...shown.diagnostics.map(itemOf));
  showPanes("prompt", shown.prompt);
  showPanes("processed", shown.processed);
  for (const id of ["messages", "request", "bytecode"] as const) {
    byId(id).textContent = shown[id];
  }
}
