/** The entry for hosts that forbid compiling bytes, and for those that load the module themselves. */

import { setModule } from "./wasm.js";

export * from "./api.js";

/** Takes `cantrip/cantrip.wasm`, compiled. Call it once, before anything else. */
export function init(module: WebAssembly.Module): void {
  if (!(module instanceof WebAssembly.Module)) {
    throw new TypeError("init takes a WebAssembly.Module; compile cantrip/cantrip.wasm first");
  }
  setModule(() => module);
}
