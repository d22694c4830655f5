/** Short keys that the module keeps, so that a message has only their numbers. */

import { bytes, refreshViews, wasm } from "./wasm.js";

export interface Key {
  readonly name: string;
  /** -1 if the module has no room for it. */
  readonly number: number;
  /** The key that was written after it last time. Data of one shape repeats, so that is tried first. */
  next: Key | undefined;
}

const known = new Map<string, Key>();
const UNKEPT: Key = { name: "", number: -1, next: undefined };
let previous = UNKEPT;
let isFull = false;

function keep(name: string): Key {
  if (isFull || !/^[ -~]{1,32}$/.test(name)) {
    return UNKEPT;
  }
  const start = wasm().keep_key(name.length);
  refreshViews();
  isFull = start === 0;
  if (isFull) {
    return UNKEPT;
  }
  bytes.set(
    Array.from(name, (letter) => letter.charCodeAt(0)),
    start,
  );
  const key = { name, number: known.size, next: undefined };
  known.set(name, key);
  return key;
}

export function numberOfKey(name: string): number {
  let key = previous.next;
  if (key?.name !== name) {
    key = previous.next = known.get(name) ?? keep(name);
  }
  previous = key;
  return key.number;
}
