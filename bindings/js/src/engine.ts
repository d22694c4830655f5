/** An engine of the library's: an environment's settings and functions, as they were at one moment. */

import { Handle } from "./handles.js";
import { outOfMemory, Session } from "./session.js";
import { RawBytes, type Json } from "./values.js";
import { type Pointer, refreshViews, wasm } from "./wasm.js";
import type { Held } from "./wire.js";

/** The library's `ct_role`. */
export const enum Role {
  Filter,
  Test,
  Global,
  Command,
  Spell,
  PromptSpell,
  Tool,
}

export interface Row {
  role: Role;
  name: string;
  serve: (...parameters: never[]) => unknown;
  summary?: string | undefined;
  schema?: string;
}

export interface EngineSettings {
  options: Json;
  limits?: object | undefined;
  rows?: Row[];
  load?: ((name: string) => string | undefined) | undefined;
  bundle?: Uint8Array | undefined;
}

const ENGINE_BYTES = 256 << 10;

export class Engine {
  readonly handle: Handle;
  readonly #functions: Held[] = [];
  readonly #idle: Session[] = [];

  constructor(private readonly settings: EngineSettings) {
    this.handle = new Handle({
      size: ENGINE_BYTES + (settings.bundle?.length ?? 0),
      make: () => this.#make(),
      free: (pointer) => {
        for (const session of this.#idle.splice(0)) {
          session.free();
        }
        wasm().free_engine(pointer);
      },
    });
  }

  /** A session of its own, for work that changes a run's settings. The engine stays until `close`. */
  open(): Session {
    const session = new Session(this.handle.open(), this.#functions);
    this.handle.pin();
    return session;
  }

  close(session: Session): void {
    this.handle.unpin();
    session.free();
  }

  /** Calls an operation that leaves the settings as they are, on a session that is reused. */
  call(operation: string, ...parameters: unknown[]): unknown {
    const pointer = this.handle.open();
    const session = this.#idle.pop() ?? new Session(pointer, this.#functions);
    this.handle.pin();
    try {
      return session.call(operation, parameters);
    } finally {
      this.handle.unpin();
      if (session.isBroken) {
        session.free();
      } else {
        session.reset();
        this.#idle.push(session);
      }
    }
  }

  /** Does some work on a session of its own. */
  alone<Result>(work: (session: Session) => Result): Result {
    const session = this.open();
    try {
      return work(session);
    } finally {
      this.close(session);
    }
  }

  #index(serve: unknown): number {
    return -this.#functions.push({ value: serve, holder: undefined });
  }

  #setUp(session: Session): void {
    const { options, limits, rows = [], load, bundle } = this.settings;
    this.#functions.length = 0;
    session.call("configure_engine", [options, { limits }]);
    for (const { role, name, serve, summary, schema } of rows) {
      session.call("define_function", [role, name, this.#index(serve), summary, schema]);
    }
    if (load) {
      session.call("set_loader", [this.#index(load)]);
    }
    if (bundle) {
      session.call("set_bundle", [new RawBytes(bundle)]);
    }
  }

  #make(): Pointer {
    const pointer = wasm().new_engine();
    refreshViews();
    if (pointer === 0) {
      throw outOfMemory();
    }
    let session: Session | undefined;
    let isReady = false;
    try {
      session = new Session(pointer, this.#functions);
      this.#setUp(session);
      isReady = true;
      return pointer;
    } finally {
      session?.free();
      if (!isReady) {
        wasm().free_engine(pointer);
      }
    }
  }
}

const MOST_SHARED = 64;
const shared = new Map<string, Engine>();

/** Environments that have only options and limits share their engines, so that they cost nothing. */
export function plainEngine(options: Json = {}, limits?: object): Engine {
  const key = JSON.stringify([options, limits]);
  let engine = shared.get(key);
  if (!engine) {
    if (shared.size === MOST_SHARED) {
      shared.clear();
    }
    engine = new Engine({ options, limits });
    shared.set(key, engine);
  }
  return engine;
}
