/** Reads the module's messages as JavaScript's values. */

import { readAscii, readUtf16 } from "./text.js";
import { type Pointer, view, words } from "./wasm.js";
import { type Held, Size, Tag } from "./wire.js";

/** Reads one message. */
export class Reader {
  #at: number;

  constructor(
    message: Pointer,
    private readonly held: readonly Held[],
  ) {
    this.#at = message >> 2;
  }

  /** Steps past the end of a list or a mapping, if that comes next. */
  takeEnd(): boolean {
    const isEnd = words[this.#at] === (Tag.End as number);
    this.#at += Number(isEnd);
    return isEnd;
  }

  read(): unknown {
    const word = this.#next();
    // eslint-disable-next-line @typescript-eslint/no-unsafe-enum-assignment -- the module wrote a tag
    const tag: Tag = word & ((1 << Size.TagBits) - 1);
    switch (tag) {
      case Tag.Ascii:
        return readAscii(this.#next(), word >>> Size.TagBits);
      case Tag.String:
        return this.#wideString(word >>> Size.TagBits);
      case Tag.SmallInteger:
        return word >> Size.TagBits;
      case Tag.Null:
        return null;
      case Tag.Boolean:
        return word >> Size.TagBits !== 0;
      case Tag.Float:
      case Tag.Integer:
        this.#at += 2;
        return view.getFloat64((this.#at - 2) * Size.Word, true);
      case Tag.BigInteger:
        return BigInt(this.read() as string);
      case Tag.List:
        return this.#list();
      case Tag.Map:
        return this.#map();
      case Tag.Object:
        return this.held[word >> Size.TagBits]?.value;
      default:
        return undefined;
    }
  }

  #next(): number {
    return words[this.#at++] ?? 0;
  }

  #wideString(length: number): string {
    const start = this.#at * Size.Word;
    this.#at += (length + 1) >> 1;
    return readUtf16(start, length);
  }

  #list(): unknown[] {
    const items = [];
    while (!this.takeEnd()) {
      items.push(this.read());
    }
    return items;
  }

  #map(): Record<string, unknown> {
    const object: Record<string, unknown> = {};
    while (!this.takeEnd()) {
      const key = String(this.read());
      const value = this.read();
      if (key === "__proto__") {
        // Assigning this key would change the object's prototype.
        Object.defineProperty(object, key, {
          value,
          enumerable: true,
          writable: true,
          configurable: true,
        });
      } else {
        object[key] = value;
      }
    }
    return object;
  }
}
