/** Tools: their schemas, and the ids by which a reply finds the function that was offered. */

import { serve } from "./calls.js";
import { Role, type Row } from "./engine.js";
import { CommandError } from "./errors.js";
import { isPromise, type Json } from "./values.js";

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

type Validation<Output> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

/** A schema of a library that follows Standard Schema and Standard JSON Schema, as Zod 4 does. */
export interface StandardSchema<Output = unknown> {
  readonly "~standard": {
    readonly validate: (value: unknown) => Validation<Output> | Promise<Validation<Output>>;
    readonly jsonSchema?: {
      readonly input: (options: { readonly target: "draft-2020-12" }) => Json;
    };
  };
}

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- a JSON Schema gives no type
export interface Tool<Arguments = any> {
  name: string;
  description?: string;
  /** JSON Schema, or an object that can give one. That one also checks and converts the arguments. */
  parameters?: StandardSchema<Arguments> | Json;
  strict?: boolean;
  /** Without it, a call is only reported, and you hand its result back. */
  execute?: (args: Arguments) => unknown;
}

/** A tool; the name of a registered tool or of a built-in command; or an OpenAI or MCP schema. */
export type Offered = Tool | string | Json;

/** Gives the tool as it is. It lets TypeScript infer the arguments of `execute` from `parameters`. */
export function tool<Arguments>(
  definition: Tool<Arguments> & { parameters: StandardSchema<Arguments> },
): Tool<Arguments> {
  return definition;
}

function standardOf({ parameters }: Tool): StandardSchema["~standard"] | undefined {
  return (parameters as Partial<StandardSchema> | undefined)?.["~standard"];
}

const schemas = new WeakMap<object, Json>();

function parametersOf(given: Tool): Json {
  const { name, parameters = { type: "object", properties: {} } } = given;
  const standard = standardOf(given);
  if (!standard) {
    return parameters;
  }
  let schema = schemas.get(parameters);
  if (!schema) {
    if (!standard.jsonSchema) {
      throw new TypeError(
        `the parameters of ${name} cannot give a JSON Schema; use Zod 4.2 or later, or pass one`,
      );
    }
    schema = { ...standard.jsonSchema.input({ target: "draft-2020-12" }), $schema: undefined };
    schemas.set(parameters, schema);
  }
  return schema;
}

function isTool(given: Offered): given is Tool {
  return (
    typeof given === "object" &&
    (typeof given.execute === "function" || standardOf(given as Tool) !== undefined)
  );
}

/** A tool as OpenAI's schema. Anything else stays as it is. */
export function schemaOf(given: Offered): Json | string {
  if (!isTool(given)) {
    return given;
  }
  const { name, description, strict } = given;
  return {
    type: "function",
    function: { name, description, parameters: parametersOf(given), strict },
  };
}

function execute(given: Tool, args: unknown): unknown {
  const call = (validation: Validation<unknown>): unknown => {
    if (validation.issues) {
      const problems = validation.issues.map(({ path = [], message }) => {
        const keys = path.map((key) => String(typeof key === "object" ? key.key : key));
        return keys.length ? `${keys.join(".")}: ${message}` : message;
      });
      throw new CommandError(`${given.name} was not run: ${problems.join("; ")}`);
    }
    return given.execute?.(validation.value);
  };
  const validation = standardOf(given)?.validate(args) ?? { value: args };
  return isPromise(validation) ? validation.then(call) : call(validation);
}

/** What the library calls for a tool. It passes no object if there are no arguments. */
export function serverOf(given: Tool): (args?: unknown) => unknown {
  return (args = {}) => serve(given.name, () => execute(given, args));
}

export function toolRow(given: Tool): Row {
  const { name, description } = given;
  return {
    role: Role.Tool,
    name,
    serve: serverOf(given),
    summary: description,
    schema: JSON.stringify(parametersOf(given)),
  };
}

export function commandRow(name: string, command: (args: unknown) => unknown): Row {
  return {
    role: Role.Command,
    name,
    serve: (args: unknown = {}) => serve(name, () => command(args)),
  };
}

// ---- Offering tools ----

const randomIds = new WeakMap<Tool, string>();

/** It stands for one tool object, so only this process can have it. */
function randomId(given: Tool): string {
  let id = randomIds.get(given);
  if (id === undefined) {
    id = crypto.getRandomValues(new Uint32Array(3)).join("-");
    randomIds.set(given, id);
  }
  return id;
}

/** An FNV hash of a tool's name and code, which any worker that runs the same program has too. */
function portableId({ name, execute: code }: Tool): string {
  const text = `${name} ${String(code)}`;
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) {
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  }
  return `${name}-${String(hash >>> 0)}`;
}

/** The tools of one prompt: `setting` is the library's `tools`, and `functions` are those that run here. */
export interface Offer {
  setting: unknown[] | false | undefined;
  functions: Tool[];
}

export function offerOf(
  tools: boolean | Iterable<Offered> | undefined,
  registered: ReadonlyMap<string, Tool>,
): Offer {
  if (tools === undefined || tools === false) {
    return { setting: tools, functions: [] };
  }
  const functions: Tool[] = [];
  const setting = [...(tools === true ? registered.values() : tools)].map((item) => {
    const given = typeof item === "string" ? (registered.get(item) ?? item) : item;
    const schema = schemaOf(given);
    if (!isTool(given) || !given.execute) {
      return schema;
    }
    functions.push(given);
    const ids =
      registered.get(given.name) === given
        ? [randomId(given), portableId(given)]
        : [randomId(given)];
    return { ...(schema as Json), $function: ids };
  });
  return { setting, functions };
}

/** The library's setting `functions`. */
export function serversOf(
  offered: Iterable<Tool>,
  registered: ReadonlyMap<string, Tool>,
): Map<string, unknown> {
  const servers = new Map<string, unknown>();
  for (const given of registered.values()) {
    if (given.execute) {
      servers.set(portableId(given), serverOf(given));
    }
  }
  for (const given of offered) {
    servers.set(randomId(given), serverOf(given));
  }
  return servers;
}
