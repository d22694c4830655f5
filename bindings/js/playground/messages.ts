/** What passes between the page and its worker. */

import type { Span } from "cantrip";

export const EDITORS = ["template", "data", "reply"] as const;
export const CHOICES = ["dialect", "format", "api"] as const;
export type Typed = Record<(typeof EDITORS)[number] | (typeof CHOICES)[number], string>;

export interface Diagnostic {
  severity: "error" | "warning";
  message: string;
  /** The editor that `line` and `column` are in. */
  editor?: (typeof EDITORS)[number] | undefined;
  line?: number;
  column?: number;
  /** The line, with a caret under the place. */
  excerpt?: string | undefined;
}

/** A labelled text. Its spans say which parts are data. */
export interface Pane {
  label: string;
  text: string;
  spans?: Span[] | undefined;
}

export interface Shown {
  diagnostics: Diagnostic[];
  prompt: Pane[];
  processed: Pane[];
  messages: string;
  request: string;
  bytecode: string;
}
