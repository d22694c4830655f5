/** The one instance of the WebAssembly module, and views of its memory. */

import type { Question } from "./objects.js";

/** The address of something in the module's memory; 0 for nothing. */
export type Pointer = number;
type Export = (...parameters: number[]) => number;

interface Exports {
  readonly [name: string]: unknown;
  readonly memory: WebAssembly.Memory;
  readonly __stack_pointer: WebAssembly.Global;
  readonly _initialize: Export;
  readonly new_engine: Export;
  readonly free_engine: Export;
  readonly new_session: Export;
  readonly reset_session: Export;
  readonly free_session: Export;
  readonly set_current: Export;
  readonly reserve: Export;
  readonly keep_key: Export;
  readonly free_template: Export;
  readonly free_chat: Export;
  readonly free_parser: Export;
  readonly free_memory: Export;
  readonly wait_milliseconds: Export;
  readonly renewal_milliseconds: Export;
}

/** Gives the address of the message that answers a question of the module's. */
export type Answerer = (question: Question, index: number, message: Pointer) => Pointer;

let compile: (() => WebAssembly.Module) | undefined;
let answerer: Answerer = () => 0;
let instance: Exports | undefined;

export let bytes: Uint8Array<ArrayBuffer> = new Uint8Array();
export let words: Int32Array = new Int32Array();
export let view: DataView = new DataView(bytes.buffer);

/** Growing the memory empties its views, so call this whenever the module has run. */
export function refreshViews(): void {
  if (words.length === 0 && instance) {
    bytes = new Uint8Array(instance.memory.buffer);
    words = new Int32Array(bytes.buffer);
    view = new DataView(bytes.buffer);
  }
}

/** Says where the module comes from. It is compiled when it is first needed. */
export function setModule(source: () => WebAssembly.Module): void {
  compile = source;
}

export function setAnswerer(answer: Answerer): void {
  answerer = answer;
}

const NOT_SUPPORTED = 58;

/** The library does no I/O, so of all WASI it needs only the time and random bytes. */
const system: Record<string, ((...parameters: never[]) => number) | undefined> = {
  clock_time_get(_clock: number, _precision: bigint, target: Pointer) {
    refreshViews();
    view.setBigUint64(target, BigInt(Date.now()) * 1_000_000n, true);
    return 0;
  },
  random_get(target: Pointer, length: number) {
    refreshViews();
    crypto.getRandomValues(bytes.subarray(target, target + length));
    return 0;
  },
};

function instantiate(): Exports {
  if (!compile) {
    throw new Error('call init() from "cantrip/init" first, or import "cantrip" instead');
  }
  const imports = {
    // The C library names some functions for files, which nothing calls.
    wasi_snapshot_preview1: new Proxy(
      {},
      { get: (_, name: string) => system[name] ?? (() => NOT_SUPPORTED) },
    ),
    cantrip: {
      answer: (question: Question, index: number, message: Pointer) =>
        answerer(question, index, message),
      time_zone_offset: (seconds: number) => -60 * new Date(seconds * 1000).getTimezoneOffset(),
    },
  };
  instance = new WebAssembly.Instance(compile(), imports).exports as Exports;
  instance._initialize();
  refreshViews();
  return instance;
}

export function wasm(): Exports {
  return instance ?? instantiate();
}

/** How many bytes of memory the module holds. It can grow, and never shrinks. */
export function memorySize(): number {
  return wasm().memory.buffer.byteLength;
}
