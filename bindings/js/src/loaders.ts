/** Where an environment finds templates by name. */

/** `getSource` is asked on each use, so a change to a template is seen at once. */
export interface Loader {
  getSource(name: string): string | undefined;
  listTemplates?(): string[];
}

/** Templates in an object or a `Map`, from their names to their sources. */
export class DictLoader implements Loader {
  constructor(readonly mapping: Record<string, string> | Map<string, string>) {}

  getSource(name: string): string | undefined {
    const { mapping } = this;
    if (mapping instanceof Map) {
      return mapping.get(name);
    }
    return Object.hasOwn(mapping, name) ? mapping[name] : undefined;
  }

  listTemplates(): string[] {
    return this.mapping instanceof Map ? [...this.mapping.keys()] : Object.keys(this.mapping);
  }
}

/** Templates that a function gives. It gives undefined for a name that it does not have. */
export class FunctionLoader implements Loader {
  constructor(readonly getSource: (name: string) => string | undefined) {}
}

/** The precompiled templates of a .ctb file. */
export class BundleLoader implements Loader {
  constructor(readonly bundle: Uint8Array | ArrayBuffer) {}

  getSource(): undefined {
    return undefined;
  }
}
