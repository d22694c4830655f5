/** Moving strings into the module's memory and out of it. Node's Buffer is faster at both. */

import { bytes, type Pointer } from "./wasm.js";

interface NodeBuffer {
  readonly length: number;
  write(text: string, start: number, room: number): number;
  toString(encoding: "latin1" | "utf16le", start: number, end: number): string;
}

const { Buffer: buffers, process } = globalThis as {
  Buffer?: { from(memory: ArrayBuffer): NodeBuffer };
  process?: { versions?: { node?: string } };
};
const nodeBuffers = process?.versions?.node ? buffers : undefined;
let buffer: NodeBuffer | undefined;

/** Like the other views, it is emptied when the memory grows. */
function nodeView(): NodeBuffer | undefined {
  return buffer?.length ? buffer : (buffer = nodeBuffers?.from(bytes.buffer));
}

const encoder = new TextEncoder();
const asciiDecoder = new TextDecoder();
const wideDecoder = new TextDecoder("utf-16le", { ignoreBOM: true });

/** Writes UTF-8, for which there must be room for three bytes a unit, and gives its length. */
export function writeText(text: string, start: Pointer): number {
  const room = 3 * text.length;
  return (
    nodeView()?.write(text, start, room) ??
    encoder.encodeInto(text, bytes.subarray(start, start + room)).written
  );
}

export function readAscii(start: Pointer, length: number): string {
  return (
    nodeView()?.toString("latin1", start, start + length) ??
    asciiDecoder.decode(bytes.subarray(start, start + length))
  );
}

export function readUtf16(start: Pointer, length: number): string {
  const end = start + 2 * length;
  return (
    nodeView()?.toString("utf16le", start, end) ?? wideDecoder.decode(bytes.subarray(start, end))
  );
}
