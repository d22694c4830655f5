/** One run on a conversation's state. */

import { Calls } from "./calls.js";
import { type Engine, plainEngine } from "./engine.js";
import type { Session } from "./session.js";
import type { Awaitable, State } from "./stores.js";
import type { Json } from "./values.js";
import { wasm } from "./wasm.js";

export class Run {
  readonly session: Session;

  /** Call `start`, and in the end `close`. */
  constructor(
    private readonly engine: Engine,
    readonly state: State,
    private readonly settings: Json,
    private readonly tokenizer?: unknown,
  ) {
    this.session = engine.open();
    state.handle?.pin();
  }

  /** It drops all that an earlier try has made. */
  start(): void {
    this.session.reset();
    this.session.callLasting("set_up", [this.settings, this.state.handle, this.tokenizer]);
  }

  close(): void {
    this.state.handle?.grow(this.session.bytesPassed);
    this.engine.close(this.session);
    this.state.handle?.unpin();
  }

  /** Whether it failed only because another run with its id is in progress. */
  get mustWait(): boolean {
    return wasm().wait_milliseconds(this.session.pointer) > 0;
  }

  wait(): Promise<void> {
    return new Promise((resolve) =>
      setTimeout(resolve, wasm().wait_milliseconds(this.session.pointer)),
    );
  }

  /** Does a run that is one operation, and closes it. With a store in memory, that is synchronous. */
  perform<Result>(access: "read" | "write", work: (session: Session) => Result): Awaitable<Result> {
    const attempt = (): Result => {
      const calls = new Calls(false);
      try {
        this.start();
        return calls.during(() => work(this.session));
      } finally {
        calls.rethrow();
      }
    };
    if (!this.state.handle) {
      return this.#performWhenFree(() => this.state[access](this.session, attempt));
    }
    try {
      return attempt();
    } finally {
      this.close();
    }
  }

  /** Awaits slow work, and meanwhile shows other machines that this run lives. */
  async whileAlive(work: Promise<void>): Promise<void> {
    const claim = this.state.handle
      ? ""
      : (plainEngine().call("claim_of", this.session.pointer) as string);
    const renew = async (): Promise<void> => {
      try {
        const run = new Run(this.engine, this.state, {
          conversation: this.settings.conversation as unknown,
        });
        await run.perform("write", (session) => session.call("renew_claim", [claim]));
      } catch {
        // If the database stays away, the run itself fails when it commits.
      }
    };
    const timer = claim
      ? setInterval(() => void renew(), wasm().renewal_milliseconds())
      : undefined;
    try {
      await work;
    } finally {
      clearInterval(timer);
    }
  }

  async #performWhenFree<Result>(attempt: () => Awaitable<Result>): Promise<Result> {
    try {
      for (;;) {
        try {
          return await attempt();
        } catch (error) {
          if (!this.mustWait) {
            throw error;
          }
        }
        await this.wait();
      }
    } finally {
      this.close();
    }
  }
}
