/** Calling the module's operations, and serving the calls that it makes meanwhile. */

import { CommandError, errorOf, type Failure, LimitError } from "./errors.js";
import { trimHandles } from "./handles.js";
import { answerAbout, type Question } from "./objects.js";
import { Reader } from "./reader.js";
import { type Pointer, refreshViews, setAnswerer, wasm } from "./wasm.js";
import { type Held, Tag } from "./wire.js";
import { Writer } from "./writer.js";

type Operation = (session: Pointer, message: Pointer) => Pointer;

/** The session whose operation is running; the innermost, if one has started another. */
let current: Session | undefined;
/** How many calls are under way, from the writing of their arguments to the reading of their result. */
let depth = 0;
let emptyStack: number | undefined;

export function outOfMemory(): Error {
  return new LimitError("the WebAssembly module is out of memory");
}

/** A run of the library's, with the objects that its values stand for. */
export class Session {
  readonly pointer: Pointer;
  readonly #held: Held[] = [];
  /** What a function threw during the operation. It is thrown again when that ends. */
  #thrown: { error: unknown } | undefined;
  /** A trap has left the run halfway through something, so it cannot be used again. */
  isBroken = false;
  /** The size of all the arguments so far, which tells roughly how much a state has grown. */
  bytesPassed = 0;

  /** `functions` are the engine's own, by their index from -1 down. */
  constructor(
    engine: Pointer,
    private readonly functions: readonly Held[],
  ) {
    this.pointer = wasm().new_session(engine);
    refreshViews();
    if (this.pointer === 0) {
      throw outOfMemory();
    }
  }

  /** The library may use the arguments until the next call. */
  call(operation: string, parameters: readonly unknown[]): unknown {
    return this.#call(operation, parameters, true);
  }

  /** The library may use the arguments until the session is reset. */
  callLasting(operation: string, parameters: readonly unknown[]): unknown {
    return this.#call(operation, parameters, false);
  }

  /** Drops all that the operations so far have made. */
  reset(): void {
    wasm().reset_session(this.pointer);
    if (this.#held.length > 0) {
      this.#held.length = 0;
    }
  }

  free(): void {
    wasm().free_session(this.pointer);
  }

  #call(operation: string, parameters: readonly unknown[], usesInbox: boolean): unknown {
    if (depth === 0) {
      trimHandles();
    }
    depth++;
    try {
      const writer = new Writer(this.pointer, this.#held, usesInbox);
      for (const parameter of parameters) {
        writer.write(parameter);
      }
      writer.word(Tag.End);
      this.bytesPassed += writer.size;
      const reader = new Reader(
        this.#enter(wasm()[operation] as Operation, writer.start),
        this.#held,
      );
      if (reader.takeEnd()) {
        throw errorOf(reader.read() as Failure);
      }
      return reader.read();
    } finally {
      depth--;
    }
  }

  #enter(operation: Operation, message: Pointer): Pointer {
    const outer = current;
    const stack = (
      outer ? wasm().__stack_pointer.value : (emptyStack ??= wasm().__stack_pointer.value as number)
    ) as number;
    let result: Pointer;
    // eslint-disable-next-line @typescript-eslint/no-this-alias -- the module's calls come back to it
    current = this;
    try {
      result = operation(this.pointer, message);
    } catch (trap) {
      // The stack overflowed. Putting its pointer back makes the module usable again.
      this.isBroken = true;
      wasm().__stack_pointer.value = stack;
      wasm().set_current(outer ? outer.pointer : 0);
      throw Object.assign(new LimitError("this nests too deep for JavaScript's stack"), {
        cause: trap,
      });
    } finally {
      current = outer;
      refreshViews();
    }
    const thrown = this.#thrown;
    this.#thrown = undefined;
    if (thrown) {
      throw thrown.error;
    }
    if (result === 0) {
      throw outOfMemory();
    }
    return result;
  }

  #writeAnswer(value: unknown, isFailure: boolean): Pointer {
    const writer = new Writer(this.pointer, this.#held, false);
    if (isFailure) {
      writer.word(Tag.End);
    }
    writer.write(value);
    this.bytesPassed += writer.size;
    return writer.start;
  }

  /** No exception may pass through the module, so this gives 0 for one, and keeps it. */
  answer(question: Question, index: number, message: Pointer): Pointer {
    try {
      refreshViews();
      const object = index < 0 ? this.functions[-1 - index] : this.#held[index];
      const argument = new Reader(message, this.#held).read();
      try {
        return this.#writeAnswer(object && answerAbout(object, question, argument), false);
      } catch (error) {
        if (!(error instanceof CommandError)) {
          throw error;
        }
        return this.#writeAnswer(error.message, true);
      }
    } catch (error) {
      this.#thrown ??= { error };
      return 0;
    }
  }
}

setAnswerer((question, index, message) => current?.answer(question, index, message) ?? 0);
