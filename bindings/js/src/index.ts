/** The usual entry. It holds the module's bytes, so importing it is enough. */

import { setModule } from "./wasm.js";

export * from "./api.js";

/** The build puts cantrip.wasm here, in base 64. */
declare const MODULE_BYTES: string;

setModule(() => {
  const text = atob(MODULE_BYTES);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) {
    bytes[index] = text.charCodeAt(index);
  }
  return new WebAssembly.Module(bytes);
});
