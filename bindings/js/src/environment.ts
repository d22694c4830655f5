/** Environments and their templates. */

import { Engine, plainEngine, Role, type Row } from "./engine.js";
import { TemplateNotFound } from "./errors.js";
import { Handle } from "./handles.js";
import { BundleLoader, DictLoader, type Loader } from "./loaders.js";
import { commandRow, type Tool, toolRow } from "./tools.js";
import { type Data, type Event, inSnakeCase, type Json, tellNotices } from "./values.js";
import { bytes, wasm } from "./wasm.js";

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- a template may pass it anything
export type UserFunction = (...parameters: any[]) => unknown;
export type Functions = Record<string, UserFunction>;

/** The limits of a run. The manual gives their meanings and defaults. */
export type Limits = Partial<
  Record<"source" | "reply" | "data" | "nesting" | "depth" | "steps" | "memory", number>
>;

export interface EnvironmentOptions {
  dialect?: "agent" | "jinja" | "chat" | "spell" | "graph";
  stage?: "prompt" | "output";
  strict?: boolean;
  trimBlocks?: boolean;
  lstripBlocks?: boolean;
  keepTrailingNewline?: boolean;
  autoescape?: boolean;
  limits?: Limits;
  /** Where templates are found by name. */
  loader?: Loader;
  /** The bytes of a .ctb file, which is searched before the loader. */
  bundle?: Uint8Array | ArrayBuffer;
  filters?: Functions;
  tests?: Functions;
  globals?: Record<string, unknown>;
  /** Each gets a command's arguments as one object. */
  commands?: Functions;
  /** Each gets a tag's body, if it has one, and then its attributes as one object. */
  spells?: Functions;
  /** The same, but these run in templates, and never in replies. */
  promptSpells?: Functions;
  /** The tools that `tools: true` offers. */
  tools?: Iterable<Tool>;
  /** Gets the notices of `Template.render`, such as for an undefined name. The default logs them. */
  onNotice?: (notice: Event) => void;
}

/** What `check` finds. The manual describes all its fields. */
export interface Report extends Json {
  inputs: string[];
  includes: string[];
  errors: Json[];
  warnings: Json[];
}

/** Settings, a loader and your own functions. A change to a registry reaches templates that exist. */
export class Environment {
  readonly filters: Functions;
  readonly tests: Functions;
  readonly globals: Record<string, unknown>;
  readonly commands: Functions;
  readonly spells: Functions;
  readonly promptSpells: Functions;
  /** @internal */
  readonly tools = new Map<string, Tool>();
  /** @internal */
  readonly onNotice: ((notice: Event) => void) | undefined;
  readonly #options: Json;
  readonly #limits: Limits | undefined;
  readonly #loader: Loader | undefined;
  readonly #bundle: Uint8Array | undefined;
  #engine: Engine | undefined;

  constructor(options: EnvironmentOptions = {}) {
    const {
      filters,
      tests,
      globals,
      commands,
      spells,
      promptSpells,
      tools = [],
      ...settings
    } = options;
    const { limits, loader, bundle, onNotice, ...language } = settings;
    this.filters = this.#registry(filters);
    this.tests = this.#registry(tests);
    this.globals = this.#registry(globals);
    this.commands = this.#registry(commands);
    this.spells = this.#registry(spells);
    this.promptSpells = this.#registry(promptSpells);
    for (const tool of tools) {
      this.tool(tool);
    }
    if (loader !== undefined && typeof loader.getSource !== "function") {
      throw new TypeError(
        "loader must have getSource(name); for an object of sources, use new DictLoader(sources)",
      );
    }
    this.#options = inSnakeCase(language);
    this.#limits = limits && { ...limits };
    this.#loader = loader;
    // The copy is needed because the engine may have to be made again later.
    const given = bundle ?? (loader instanceof BundleLoader ? loader.bundle : undefined);
    this.#bundle = given && new Uint8Array(given).slice();
    this.onNotice = onNotice;
    this.engine.handle.open();
  }

  /** @internal */
  get engine(): Engine {
    return (this.#engine ??= this.#makeEngine());
  }

  /** Registers a tool, for `tools: true` and for its name in a list of tools. */
  tool<Given extends Tool>(tool: Given): Given {
    this.tools.set(tool.name, tool);
    this.#engine = undefined;
    return tool;
  }

  /** Compiles a template. `name` is for errors. */
  fromString(source: string, { name = "<template>" }: { name?: string } = {}): Template {
    return new Template(source, new Origin(this, name));
  }

  /** Finds a template in the bundle or through the loader, and compiles it unless it is unchanged. */
  getTemplate(name: string): Template {
    return new Template("", new Origin(this, name, true));
  }

  listTemplates(): string[] {
    const bundled = this.engine.call("bundle_names") as string[];
    return [...new Set([...bundled, ...(this.#loader?.listTemplates?.() ?? [])])].sort();
  }

  /** Precompiles these templates, or all, with what they include, into the bytes of a .ctb file. */
  bundle(
    names: Iterable<string> = this.listTemplates(),
    { label }: { label?: string } = {},
  ): Uint8Array {
    const { engine } = this;
    const templates = new Map(
      [...names].map((name) => [name, this.getTemplate(name).handleOn(engine)]),
    );
    return engine.alone((session) => {
      const { start, length } = session.call("pack", [templates, label]) as {
        start: number;
        length: number;
      };
      return bytes.slice(start, start + length);
    });
  }

  /** What `cantrip check --json` gives, for a template of the loader's or for `source`. */
  check(
    name: string,
    source?: string,
    { data, state }: { data?: Data; state?: Data } = {},
  ): Report {
    const text = source ?? this.#loader?.getSource(name);
    if (typeof text !== "string") {
      throw new TemplateNotFound(`there is no source for a template named '${name}'`);
    }
    return this.engine.call("check", name, text, data, state) as Report;
  }

  #registry<Item>(items: Record<string, Item> | undefined): Record<string, Item> {
    const changing =
      (change: (...parameters: never[]) => boolean) =>
      (...parameters: unknown[]): boolean => {
        this.#engine = undefined;
        return change(...(parameters as never[]));
      };
    return new Proxy<Record<string, Item>>(
      { ...items },
      {
        defineProperty: changing(Reflect.defineProperty),
        deleteProperty: changing(Reflect.deleteProperty),
      },
    );
  }

  #makeEngine(): Engine {
    const rowsOf = (role: Role, functions: Functions): Row[] =>
      Object.entries(functions).map(([name, serve]) => ({ role, name, serve }));
    const rows = [
      ...rowsOf(Role.Filter, this.filters),
      ...rowsOf(Role.Test, this.tests),
      ...Object.entries(this.globals).map(([name, value]) => ({
        role: Role.Global,
        name,
        serve: () => value,
      })),
      ...Object.entries(this.commands).map(([name, command]) => commandRow(name, command)),
      ...rowsOf(Role.Spell, this.spells),
      ...rowsOf(Role.PromptSpell, this.promptSpells),
      ...[...this.tools.values()].map(toolRow),
    ];
    const loader = this.#loader;
    if (rows.length === 0 && !loader && !this.#bundle) {
      return plainEngine(this.#options, this.#limits);
    }
    const load = (name: string): string | undefined => (loader ?? NO_TEMPLATES).getSource(name);
    return new Engine({
      options: this.#options,
      limits: this.#limits,
      rows,
      load,
      bundle: this.#bundle,
    });
  }
}

const NO_TEMPLATES = new DictLoader({});

/** Where an environment's own template comes from. */
class Origin {
  constructor(
    readonly environment: Environment,
    readonly name: string,
    readonly isLoaded = false,
  ) {}
}

const TEMPLATE_BYTES = 1024;

/** A compiled template. */
export class Template {
  readonly environment: Environment;
  readonly name: string;
  readonly #source: string | undefined;
  #engine: Engine | undefined;
  #handle: Handle | undefined;

  /** Compiles a template in an environment of its own, with these options. */
  constructor(source: string, options?: EnvironmentOptions);
  /** @internal */
  constructor(source: string, origin: Origin);
  constructor(source: string, options?: EnvironmentOptions | Origin) {
    if (typeof source !== "string") {
      throw new TypeError(`a template's source must be a string, not ${typeof source}`);
    }
    const origin =
      options instanceof Origin ? options : new Origin(new Environment(options), "<template>");
    this.environment = origin.environment;
    this.name = origin.name;
    this.#source = origin.isLoaded ? undefined : source;
    this.handleOn(this.environment.engine).open();
  }

  /** The text, for these variables. No data is changed. It throws for what needs a state. */
  render(data?: Data): string {
    const { engine } = this.environment;
    const result = engine.call("render", this.handleOn(engine), data) as
      string | { text: string; events: Event[] };
    if (typeof result === "string") {
      return result;
    }
    tellNotices(result.events, this.environment.onNotice);
    return result.text;
  }

  /** The bytecode, for people to read. */
  disassemble(): string {
    const { engine } = this.environment;
    return engine.call("disassemble", this.handleOn(engine)) as string;
  }

  /** @internal */
  handleOn(engine: Engine): Handle {
    if (this.#handle && this.#engine === engine) {
      return this.#handle;
    }
    const { name } = this;
    const source = this.#source;
    this.#engine = engine;
    return (this.#handle = new Handle({
      size: TEMPLATE_BYTES + 4 * (source?.length ?? 0),
      parent: engine.handle,
      make: () => engine.call("compile", name, source) as number,
      free: (pointer) => wasm().free_template(pointer),
    }));
  }
}
