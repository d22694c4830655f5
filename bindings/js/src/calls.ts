/** Calling a program's tools and commands for a run, and outliving what they throw. */

import { plainEngine } from "./engine.js";
import { CommandError } from "./errors.js";
import { isPromise, json, JsonText, RawBytes } from "./values.js";

/** What `JSON.stringify` lacks. The tool has run by now, so as little as possible is refused. */
function asJson(_key: string, value: unknown): unknown {
  if (typeof value === "bigint") {
    return Number.isSafeInteger(Number(value)) ? Number(value) : value.toString();
  }
  if (value instanceof Map) {
    return Object.fromEntries(value);
  }
  return value instanceof Set ? [...value] : value;
}

/** A picture's bytes become a part of a message. Any other item is a part already, or becomes text. */
function partOf(item: unknown): unknown {
  if (!(item instanceof Uint8Array)) {
    const isPart =
      typeof item === "string" || (typeof item === "object" && item !== null && "type" in item);
    return isPart ? item : JSON.stringify(item, asJson);
  }
  const url = plainEngine().call("picture_url", new RawBytes(item));
  if (url === undefined) {
    throw new CommandError("the result is bytes that are no PNG, JPEG, GIF or WebP picture");
  }
  return { type: "image_url", image_url: { url } };
}

/** A tool's result as the library takes it. */
export function resultOf(value: unknown): unknown {
  const items: unknown[] = Array.isArray(value) ? value : [value];
  if (items.some((item) => item instanceof Uint8Array)) {
    return items.map(partOf);
  }
  if (typeof value !== "object" || value === null || value instanceof JsonText) {
    return value ?? null;
  }
  return json(JSON.stringify(value, asJson));
}

let running: Calls | undefined;

/**
 * The calls of one run.
 *
 * To the library, a function that throws has only failed, so the run still commits what ran before
 * it. The error is thrown again after that.
 */
export class Calls {
  /** The calls that were put off. Each starts its function, and settles when that has ended. */
  readonly #waiting: (() => Promise<void>)[] = [];
  #thrown: { error: unknown } | undefined;

  /** If `putsOff`, each call waits for `runWaiting`, and may be asynchronous. */
  constructor(private readonly putsOff: boolean) {}

  /** Does work in which the library may call functions. */
  during<Result>(work: () => Result): Result {
    const outer = running;
    // eslint-disable-next-line @typescript-eslint/no-this-alias -- `serve` comes back to it
    running = this;
    try {
      return work();
    } finally {
      running = outer;
    }
  }

  /** Starts the functions in order, and lets the asynchronous ones run together. */
  async runWaiting(): Promise<void> {
    await Promise.all(this.#waiting.splice(0).map((start) => start()));
  }

  get hasWaiting(): boolean {
    return this.#waiting.length > 0;
  }

  /** Throws what a function threw, if one did. */
  rethrow(): void {
    if (this.#thrown) {
      throw this.#thrown.error;
    }
  }

  /** Gives the result; or, if the call is put off, a function that gives it later. */
  serve(name: string, call: () => unknown): unknown {
    if (!this.putsOff) {
      return this.#attempt(name, () => {
        const result = call();
        if (isPromise(result)) {
          throw new TypeError(
            `${name} is asynchronous, so only a reply or Conversation.call can wait for it`,
          );
        }
        return resultOf(result);
      });
    }
    let outcome: { result: unknown } | { failure: CommandError } | undefined;
    this.#waiting.push(async () => {
      try {
        const result = this.#attempt(name, call);
        outcome = { result: resultOf(isPromise(result) ? await result : result) };
      } catch (error) {
        outcome = { failure: this.#failure(name, error) };
      }
    });
    return () => {
      if (outcome && "result" in outcome) {
        return outcome.result;
      }
      throw outcome?.failure ?? new CommandError(`${name} was not run`);
    };
  }

  #attempt(name: string, call: () => unknown): unknown {
    if (this.#thrown) {
      throw new CommandError(`${name} was not run, since the reply was stopped before it`);
    }
    try {
      return call();
    } catch (error) {
      throw this.#failure(name, error);
    }
  }

  #failure(name: string, error: unknown): CommandError {
    if (error instanceof CommandError) {
      return error;
    }
    this.#thrown ??= { error };
    // Its message is for the program's makers, and may hold what a model must not see.
    return new CommandError(
      `${name} failed with ${error instanceof Error ? error.name : "an exception"}`,
    );
  }
}

/** What the library calls for a tool or a command. */
export function serve(name: string, call: () => unknown): unknown {
  if (running) {
    return running.serve(name, call);
  }
  const calls = new Calls(false);
  try {
    return calls.serve(name, call);
  } finally {
    calls.rethrow();
  }
}
