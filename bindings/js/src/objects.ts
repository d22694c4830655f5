/** Answers what the module asks of functions, dates and instances of classes. */

import type { Held } from "./wire.js";

export const enum Question {
  Call,
  Property,
  Entries,
  Text,
}

/** A template sees neither private names nor what all objects inherit, such as `constructor`. */
function property(object: Record<string, unknown>, name: string): unknown {
  if (name.startsWith("_") || name in Object.prototype) {
    return undefined;
  }
  const value = object[name];
  return typeof value === "function" ? (value.bind(object) as unknown) : value;
}

function entries(object: { toJSON?: () => unknown }): object {
  const declared = object.toJSON?.();
  const source = typeof declared === "object" && declared !== null ? declared : object;
  return Object.fromEntries(Object.entries(source).filter(([key]) => !key.startsWith("_")));
}

/** Undefined for an object that has no `toString` of its own. */
function text(object: { toString(): string }): string | undefined {
  if (object instanceof Date && !Number.isNaN(object.getTime())) {
    return object.toISOString();
  }
  return object.toString === Object.prototype.toString ? undefined : object.toString();
}

export function answerAbout(
  { value, holder }: Held,
  question: Question,
  argument: unknown,
): unknown {
  switch (question) {
    case Question.Call:
      return Reflect.apply(value as () => unknown, holder, argument as unknown[]);
    case Question.Property:
      return property(value as Record<string, unknown>, argument as string);
    case Question.Entries:
      return entries(value as object);
    case Question.Text:
      return text(value as { toString(): string });
  }
}
