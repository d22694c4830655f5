/** Writes JavaScript's values as messages to the module. */

import { LimitError } from "./errors.js";
import { Handle } from "./handles.js";
import { numberOfKey } from "./keys.js";
import { writeText } from "./text.js";
import { isPromise, JsonText, Markup, RawBytes } from "./values.js";
import { bytes, type Pointer, refreshViews, view, wasm, words } from "./wasm.js";
import { type Held, ObjectKind, Size, Tag } from "./wire.js";

// Once any library has derived a class from String, V8 looks a string's method up anew at each call.
// This function is `charCodeAt` with no look-up.
// eslint-disable-next-line @typescript-eslint/unbound-method -- it is always called with a string
const codeAt = Function.prototype.call.bind(String.prototype.charCodeAt) as (
  text: string,
  index: number,
) => number;

/** The error for what cannot be a value. It gains the keys that led to it, as it unwinds. */
class Unfit extends TypeError {
  readonly keys: unknown[] = [];
}

function atKey(error: unknown, key: unknown): unknown {
  if (error instanceof Unfit) {
    error.keys.push(key);
  }
  return error;
}

function withPlace(error: unknown): unknown {
  if (!(error instanceof Unfit)) {
    return error;
  }
  const keys = error.keys.reverse().map(String);
  const place = keys.slice(0, 8).join(".") + (keys.length > 8 ? "…" : "");
  return new TypeError(place ? `at ${place}: ${error.message}` : error.message);
}

/** Writes one message, in chunks of a session's memory. */
export class Writer {
  readonly start: Pointer;
  #at: Pointer = 0;
  #end: Pointer = 0;
  #chunkSize: number = Size.FirstChunk;
  #reserved = 0;

  constructor(
    private readonly session: Pointer,
    private readonly held: Held[],
    usesInbox: boolean,
  ) {
    if (usesInbox) {
      this.start = this.#at = session;
      this.#end = session + Size.Inbox - Size.Jump;
      this.#reserved = this.#chunkSize = Size.Inbox;
    } else {
      this.start = this.#startChunk(0);
    }
  }

  get size(): number {
    return this.#reserved - (this.#end - this.#at);
  }

  write(value: unknown): void {
    try {
      this.#value(value, undefined, 0);
    } catch (error) {
      throw withPlace(error);
    }
  }

  word(word: number): void {
    this.#makeRoom(Size.Word);
    words[this.#at >> 2] = word;
    this.#at += Size.Word;
  }

  #startChunk(needed: number): Pointer {
    const size = Math.max(needed, this.#chunkSize) + Size.Jump;
    const chunk = wasm().reserve(this.session, size);
    refreshViews();
    if (chunk === 0) {
      throw new LimitError("the data passes the limit on memory; limits.memory raises it");
    }
    if (this.#at) {
      words[this.#at >> 2] = Tag.Jump;
      words[(this.#at >> 2) + 1] = chunk;
    }
    this.#reserved += size;
    this.#at = chunk;
    this.#end = chunk + size - Size.Jump;
    this.#chunkSize = Math.min(this.#chunkSize * 4, Size.LargestChunk);
    return chunk;
  }

  #makeRoom(size: number): void {
    if (this.#at + size > this.#end) {
      this.#startChunk(size);
    }
  }

  /** Ends a string whose bytes have been written after its first word. */
  #closeString(tag: Tag, length: number): void {
    if (length > (Size.LongestString as number)) {
      throw new Unfit("a string cannot have more than 128 MiB");
    }
    words[this.#at >> 2] = (length << Size.TagBits) | tag;
    this.#at += (Size.Word + length + 3) & ~3;
  }

  #string(text: string): void {
    const { length } = text;
    this.#makeRoom(2 * Size.Word + 3 * length);
    const start = this.#at + Size.Word;
    if (length <= (Size.ShortString as number)) {
      const target = bytes;
      let all = 0;
      for (let index = 0; index < length; index++) {
        const code = codeAt(text, index);
        target[start + index] = code;
        all |= code;
      }
      if (all < 0x80) {
        this.#closeString(Tag.Ascii, length);
        return;
      }
    }
    const written = writeText(text, start);
    this.#closeString(written === length ? Tag.Ascii : Tag.String, written);
  }

  #rawBytes(source: Uint8Array): void {
    this.#makeRoom(2 * Size.Word + source.length);
    bytes.set(source, this.#at + Size.Word);
    this.#closeString(Tag.String, source.length);
  }

  #number(number: number): void {
    const shifted = number << Size.TagBits;
    if (shifted >> Size.TagBits === number) {
      this.word(shifted | Tag.SmallInteger);
      return;
    }
    this.#makeRoom(3 * Size.Word);
    words[this.#at >> 2] = Number.isSafeInteger(number) ? Tag.Integer : Tag.Float;
    view.setFloat64(this.#at + Size.Word, number, true);
    this.#at += 3 * Size.Word;
  }

  #hold(kind: ObjectKind, value: unknown, holder?: unknown): void {
    const index = this.held.push({ value, holder }) - 1;
    this.#makeRoom(2 * Size.Word);
    this.word((index << Size.TagBits) | Tag.Object);
    this.word(kind);
  }

  #value(value: unknown, holder: unknown, depth: number): void {
    if (typeof value === "string") {
      this.#string(value);
    } else if (typeof value === "number") {
      this.#number(value);
    } else if (value === null) {
      this.word(Tag.Null);
    } else if (typeof value === "object") {
      this.#object(value, depth + 1);
    } else if (typeof value === "boolean") {
      this.word((Number(value) << Size.TagBits) | Tag.Boolean);
    } else if (typeof value === "undefined") {
      this.word(Tag.Undefined);
    } else if (typeof value === "function") {
      this.#hold(ObjectKind.Function, value, holder);
    } else if (typeof value === "bigint") {
      this.word(Tag.BigInteger);
      this.#string(value.toString());
    } else {
      throw new Unfit("a symbol cannot be a value");
    }
  }

  #object(value: object, depth: number): void {
    if (depth > (Size.Deepest as number)) {
      throw new Unfit(`the data holds a cycle, or nests over ${String(Size.Deepest)} levels deep`);
    }
    if (Array.isArray(value)) {
      this.#array(value, depth);
      return;
    }
    // A plain object of another realm has that realm's prototype, which has none itself.
    const prototype: unknown = Object.getPrototypeOf(value);
    if (
      prototype === Object.prototype ||
      prototype === null ||
      Object.getPrototypeOf(prototype) === null
    ) {
      this.#plainObject(value as Record<string, unknown>, depth);
    } else {
      this.#instance(value, depth);
    }
  }

  /** As in JSON, an item that is undefined becomes null. */
  #array(items: readonly unknown[], depth: number): void {
    const start = this.#open();
    let index = 0;
    try {
      for (; index < items.length; index++) {
        const item = items[index];
        if (typeof item === "number") {
          this.#number(item);
        } else {
          this.#value(item ?? null, undefined, depth);
        }
      }
    } catch (error) {
      throw atKey(error, index);
    }
    this.#close(start, Tag.List, index);
  }

  /** As in JSON, a property that is undefined is left out. */
  #plainObject(object: Record<string, unknown>, depth: number): void {
    const start = this.#open();
    let count = 0;
    let key: string | undefined;
    try {
      for (key in object) {
        // The engine removes this test from a loop of this very form.
        const value = Object.prototype.hasOwnProperty.call(object, key) ? object[key] : undefined;
        if (value !== undefined) {
          this.#key(key);
          this.#value(value, object, depth);
          count++;
        }
      }
    } catch (error) {
      throw atKey(error, key);
    }
    this.#close(start, Tag.Map, count);
  }

  #key(name: string): void {
    const number = numberOfKey(name);
    if (number < 0) {
      this.#string(name);
    } else {
      this.word((number << Size.TagBits) | Tag.Key);
    }
  }

  /** Leaves room for the first word of a list or a mapping, and gives its index. */
  #open(): number {
    this.word(0);
    return (this.#at >> 2) - 1;
  }

  #close(start: number, tag: Tag, count: number): void {
    if (count > (Size.MostItems as number)) {
      throw new Unfit(`a list cannot have more than ${String(Size.MostItems)} items`);
    }
    words[start] = (count << Size.TagBits) | tag;
  }

  #map(map: ReadonlyMap<unknown, unknown>, depth: number): void {
    this.word((-1 << Size.TagBits) | Tag.Map);
    for (const [key, value] of map) {
      try {
        this.#value(key ?? null, undefined, depth);
        this.#value(value ?? null, undefined, depth);
      } catch (error) {
        throw atKey(error, key);
      }
    }
    this.word(Tag.End);
  }

  /** An endless iterator meets the limit on memory, since each item is written as it comes. */
  #iterable(items: Iterable<unknown>, depth: number): void {
    const start = this.#open();
    let count = 0;
    for (const item of items) {
      this.#value(item ?? null, undefined, depth);
      count++;
    }
    this.#close(start, Tag.List, count);
  }

  #instance(value: object, depth: number): void {
    if (value instanceof Handle) {
      this.#number(value.open());
    } else if (value instanceof JsonText || value instanceof Markup) {
      this.word(value instanceof Markup ? Tag.Safe : Tag.Json);
      this.#string(value.text);
    } else if (value instanceof RawBytes) {
      this.#rawBytes(value.bytes);
    } else if (value instanceof Map) {
      this.#map(value, depth);
    } else if (value instanceof Date) {
      this.#hold(ObjectKind.Date, value);
    } else if (value instanceof String || value instanceof Number || value instanceof Boolean) {
      this.#value(value.valueOf(), undefined, depth);
    } else if (Symbol.iterator in value) {
      this.#iterable(value as Iterable<unknown>, depth);
    } else if (isPromise(value) || Symbol.asyncIterator in value) {
      throw new Unfit("a promise cannot be a value; await it first");
    } else {
      this.#hold(ObjectKind.Instance, value);
    }
  }
}
