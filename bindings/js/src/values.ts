/** Values that JavaScript has no type for. */

export class JsonText {
  constructor(readonly text: string) {}
}

/**
 * Passes JSON text as data. Unlike `JSON.parse`, it keeps `1.0` apart from `1`, and keeps every
 * digit of a large integer and the order of the keys.
 */
export function json(text: string): JsonText {
  if (typeof text !== "string") {
    throw new TypeError(`json() takes JSON text, not ${typeof text}`);
  }
  return new JsonText(text);
}

/** Text that autoescaping leaves as it is. */
export class Markup {
  constructor(readonly text: string) {}

  toString(): string {
    return this.text;
  }
}

/** Bytes for an operation that takes them as they are. */
export class RawBytes {
  constructor(readonly bytes: Uint8Array) {}
}

export function isPromise(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as Partial<PromiseLike<unknown>> | null | undefined)?.then === "function";
}

/** A template's variables: an object, a `Map`, or `json(text)`. */
export type Data = object;
/** A mapping as JSON has it, such as a message or a request. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- it must fit each SDK's own types
export type Json = Record<string, any>;

/** Something that happened in a run. The manual lists the types and their fields. */
export interface Event extends Json {
  type: string;
}

/** A range of the text, in UTF-16 units, with where it came from. */
export interface Span extends Json {
  start: number;
  end: number;
  origin: string;
  line: number;
}

/** What a run gave: its three views, and its events. */
export interface Result {
  /** For the model. */
  text: string;
  /** For later prompts. */
  history: string;
  /** For the user. */
  display: string;
  events: Event[];
  /** The nodes that a reply chose to go on with. */
  next?: string[];
  finish?: string;
  usage?: Record<string, number>;
  refusal?: string;
}

/** The library writes the names of settings in snake case. */
export function inSnakeCase(settings: object): Json {
  const renamed: Json = {};
  for (const [key, value] of Object.entries(settings) as [string, unknown][]) {
    renamed[key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)] = value;
  }
  return renamed;
}

/** Changes the offsets of spans, which come in order, from UTF-8 bytes to UTF-16 units. */
export function countInUnits(text: string, spans: Span[]): Span[] {
  let unit = 0;
  let byte = 0;
  const advanceTo = (offset: number): number => {
    while (byte < offset && unit < text.length) {
      const code = text.codePointAt(unit) ?? 0;
      byte += 1 + Number(code >= 0x80) + Number(code >= 0x800) + Number(code >= 0x10000);
      unit += code >= 0x10000 ? 2 : 1;
    }
    return unit;
  };
  for (const span of spans) {
    span.start = advanceTo(span.start);
    span.end = advanceTo(span.end);
  }
  return spans.filter(({ start, end }) => start < end);
}

/** A stream of strings may split a surrogate pair. This holds its first half until the second comes. */
export class Halves {
  #held = "";

  join(piece: string): string {
    const text = this.#held + piece;
    const last = text.charCodeAt(text.length - 1);
    const end = last >= 0xd800 && last <= 0xdbff ? text.length - 1 : text.length;
    this.#held = text.slice(end);
    return text.slice(0, end);
  }

  rest(): string {
    const rest = this.#held;
    this.#held = "";
    return rest;
  }
}

function logNotice({ message, line, column }: Event): void {
  console.warn(`cantrip: ${line ? `${String(line)}:${String(column)}: ` : ""}${String(message)}`);
}

/** For a result that has no events of its own, so that its notices still reach the user. */
export function tellNotices(events: readonly Event[], listener = logNotice): void {
  for (const event of events) {
    if (event.type === "notice") {
      listener(event);
    }
  }
}
