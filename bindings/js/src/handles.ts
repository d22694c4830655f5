/**
 * What the package keeps in the module's memory, which no garbage collector sees.
 *
 * Finalizers do not run while a loop is busy, so they could not keep that memory bounded. Instead,
 * each thing there can be made again from what JavaScript keeps, and those that were used least
 * recently are freed once all of them together pass a size.
 */

import type { Pointer } from "./wasm.js";

const MOST_BYTES = 16 << 20;

/** The handles that are open, oldest first. */
const opened = new Set<Handle>();
let totalBytes = 0;

export interface Resource {
  /** About how many bytes it takes. */
  size: number;
  make(): Pointer;
  /** Called before `free`, for a thing that has changed since it was made. */
  save?(pointer: Pointer): void;
  free(pointer: Pointer): void;
  /** The handle that it must not outlive. */
  parent?: Handle;
}

export class Handle {
  /** While this is above 0, the handle stays open. */
  #pins = 0;
  #pointer: Pointer = 0;
  #wasUsed = false;
  #children: Set<Handle> | undefined;

  constructor(private readonly resource: Resource) {}

  /** Makes the thing if it is not there. Its address is valid until the next `trimHandles`. */
  open(): Pointer {
    if (this.#pointer === 0) {
      const { parent, size } = this.resource;
      this.#pointer = this.resource.make();
      if (parent) {
        (parent.#children ??= new Set()).add(this);
      }
      opened.add(this);
      totalBytes += size;
    } else {
      this.#wasUsed = true;
    }
    return this.#pointer;
  }

  /** Keeps it open, once it is, until `unpin`. */
  pin(): void {
    this.#pins++;
    this.resource.parent?.pin();
  }

  unpin(): void {
    this.#pins--;
    this.resource.parent?.unpin();
  }

  /** No size counts for more than a part of the whole, so that a large thing in use is left alone. */
  grow(bytes: number): void {
    const growth = Math.min(bytes, MOST_BYTES / 4 - this.resource.size);
    this.resource.size += growth;
    totalBytes += this.#pointer === 0 ? 0 : growth;
  }

  close(): void {
    if (this.#pointer === 0) {
      return;
    }
    this.resource.save?.(this.#pointer);
    opened.delete(this);
    const { parent, size } = this.resource;
    for (const child of this.#children ?? []) {
      child.close();
    }
    if (parent) {
      parent.#children?.delete(this);
    }
    totalBytes -= size;
    this.resource.free(this.#pointer);
    this.#pointer = 0;
  }

  /** Closes it, unless it is pinned or was used since it was last asked. It then goes to the back. */
  closeIfIdle(): void {
    if (this.#pins === 0 && !this.#wasUsed) {
      this.close();
      return;
    }
    this.#wasUsed = false;
    opened.delete(this);
    opened.add(this);
  }
}

let isTrimming = false;

/** Call it only while the module is not running. */
export function trimHandles(): void {
  if (totalBytes <= MOST_BYTES || isTrimming) {
    return;
  }
  isTrimming = true;
  try {
    // A quarter goes at once, so that the list is seldom walked.
    for (const handle of [...opened]) {
      if (totalBytes <= MOST_BYTES * 0.75) {
        break;
      }
      if (opened.has(handle)) {
        handle.closeIfIdle();
      }
    }
  } finally {
    isTrimming = false;
  }
}
