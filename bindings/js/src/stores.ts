/** Where a conversation's state is kept: in memory, or in the platform's own database. */

import { plainEngine } from "./engine.js";
import { StoreError } from "./errors.js";
import { Handle } from "./handles.js";
import type { Session } from "./session.js";
import { type Pointer, wasm } from "./wasm.js";

export type Awaitable<Result> = Result | Promise<Result>;
type StoredText = string | null | undefined;

/** A database of your own. It keeps one text for each conversation, exactly as it was saved. */
export interface PlatformStore {
  /** The text that was last saved, if there is one. It takes no lock. */
  load(id: string): Awaitable<StoredText>;
  /**
   * Takes the conversation's lock, and calls `change` once with its text. If that gives a text, it
   * saves it. It has ended when the text is durable and the lock has been given back.
   */
  edit(id: string, change: (text: StoredText) => string | undefined): Awaitable<unknown>;
}

/** What a run needs of either kind. The work is synchronous, and uses the session. */
export interface State {
  /** The store in memory, if this is one. */
  readonly handle?: Handle;
  read<Result>(session: Session, work: () => Result): Awaitable<Result>;
  write<Result>(session: Session, work: () => Result): Awaitable<Result>;
}

const MEMORY_BYTES = 4096;

export class Memory implements State {
  readonly handle: Handle;

  constructor() {
    // This is all of the state while the module does not hold it.
    let saved: string | undefined;
    this.handle = new Handle({
      size: MEMORY_BYTES,
      make() {
        const pointer = plainEngine().call("new_memory", saved) as Pointer;
        saved = undefined;
        return pointer;
      },
      save(pointer) {
        saved = plainEngine().call("save_memory", pointer) as string;
      },
      free: (pointer) => wasm().free_memory(pointer),
    });
  }

  read<Result>(_session: Session, work: () => Result): Result {
    return work();
  }

  write<Result>(_session: Session, work: () => Result): Result {
    return work();
  }
}

export class Platform implements State {
  constructor(
    private readonly store: PlatformStore,
    private readonly id: string,
  ) {
    if (typeof store.load !== "function" || typeof store.edit !== "function") {
      throw new TypeError("store takes an object with the methods load and edit");
    }
  }

  async read<Result>(session: Session, work: () => Result): Promise<Result> {
    this.#hand(session, await this.store.load(this.id));
    return work();
  }

  /** A run that fails may still have something to save, such as the record of a tool that ran. */
  async write<Result>(session: Session, work: () => Result): Promise<Result> {
    let outcome = undefined as { result: Result } | { error: unknown } | undefined;
    let isLocked = true;
    try {
      await this.store.edit(this.id, (text) => {
        if (outcome || !isLocked) {
          throw new StoreError("a store's edit must call its function once, before it ends");
        }
        this.#hand(session, text);
        try {
          outcome = { result: work() };
        } catch (error) {
          outcome = { error };
        }
        return plainEngine().call("changed_text", session.pointer) as string | undefined;
      });
    } finally {
      isLocked = false;
    }
    if (!outcome) {
      throw new StoreError("the store's edit did not call its function");
    }
    if ("error" in outcome) {
      throw outcome.error;
    }
    return outcome.result;
  }

  #hand(session: Session, text: unknown): void {
    if (text !== undefined && text !== null && typeof text !== "string") {
      throw new StoreError(`a store must give the text that it saved, not ${typeof text}`);
    }
    plainEngine().call("set_stored", session.pointer, text);
  }
}
