/** Conversations: a state, and the prompts and replies that change it. */

import { resultOf } from "./calls.js";
import type { GrammarSyntax, Tokenizer } from "./chat.js";
import { type Engine, plainEngine } from "./engine.js";
import { Environment, Template } from "./environment.js";
import { Answerable, type PromptFacts, Reply, type ReplyOptions } from "./replies.js";
import { Run } from "./run.js";
import type { Session } from "./session.js";
import { type Awaitable, Memory, Platform, type PlatformStore, type State } from "./stores.js";
import { type Offered, offerOf, serversOf, type Tool } from "./tools.js";
import {
  countInUnits,
  type Data,
  type Event,
  inSnakeCase,
  type Json,
  type Result,
  type Span,
  tellNotices,
} from "./values.js";

export type Api = "openai" | "responses" | "anthropic";
/** With a store, every method gives a promise. Without one, only replies do. */
export type Outcome<Store, Value> = Store extends PlatformStore ? Promise<Value> : Value;

export interface ConversationOptions<Store> {
  /** The state to start from, for a conversation in memory. */
  state?: Data;
  /** Your own database, and which of its conversations this is. */
  store?: Store;
  id?: string;
  /** The grants, such as "state". */
  allow?: Iterable<string>;
  language?: "zh" | "en";
  /** Commits nothing, and calls no tool. */
  dryRun?: boolean;
  /** Fixes the clock. */
  now?: Date;
}

export interface RenderOptions {
  node?: string;
  /** The user's words, or a list of parts with pictures. Give it once a turn. */
  input?: string | readonly object[];
  runId?: string;
  /** What the model may call. True offers all the environment's tools. */
  tools?: boolean | Iterable<Offered>;
  /** Makes this API's request before the commit, so that one which cannot be made starts no turn. */
  request?: Api;
  messages?: boolean;
  spans?: boolean;
  /** The most tokens that the prompt may have. Without a tokenizer, counts are estimates. */
  budget?: number;
  budgetStep?: number;
  tokenizer?: Tokenizer;
}

/** All that the library gives for a prompt. */
interface Rendered extends Result {
  node: string;
  prompt: string;
  ticket: string;
  request?: Json;
}

type Opener = (streams: boolean, options: ReplyOptions) => Awaitable<Reply>;

/** A rendered prompt. Its replies answer this very prompt, with its tools, whatever was rendered since. */
export class Prompt<Store = undefined> extends Answerable<ReplyOptions, Outcome<Store, Reply>> {
  declare readonly text: string;
  declare readonly history: string;
  declare readonly display: string;
  declare readonly events: Event[];
  declare readonly node: string;
  declare readonly template: Json;
  declare readonly messages?: Json[];
  declare readonly spans?: Span[];
  declare readonly tokens?: number;
  declare readonly estimated?: boolean;
  readonly #prompt: string;
  readonly #api: Api;
  readonly #open: Opener;
  #made: Json | undefined;

  /** @internal */
  constructor({ prompt, request, ...fields }: Omit<Rendered, "ticket">, api: Api, open: Opener) {
    super();
    Object.assign(this, fields);
    if (this.spans) {
      this.spans = countInUnits(this.text, this.spans);
    }
    this.#prompt = prompt;
    this.#api = api;
    this.#made = request;
    this.#open = open;
  }

  /** The body of a request, without `model` and the sampling settings. */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- spread into a call, it must fit each SDK's own types
  request(api: Api = this.#api): any {
    const made = api === this.#api ? this.#made : undefined;
    if (made) {
      this.#made = undefined;
    }
    return made ?? plainEngine().call("request_of", this.#prompt, api);
  }

  /** A grammar for a reply in text, which can have commands only for this prompt's tools. */
  grammar(
    syntax: GrammarSyntax,
    settings: {
      toolChoice?: string | object;
      parallelToolCalls?: boolean;
      thinking?: boolean;
    } = {},
  ): string {
    const { text, events } = plainEngine().call("command_grammar", this.#prompt, {
      syntax,
      ...inSnakeCase(settings),
    }) as Result;
    tellNotices(events);
    return text;
  }

  /** @internal */
  openReply(streams: boolean, options: ReplyOptions): Awaitable<Reply> {
    return this.#open(streams, options);
  }
}

/** A state, and what runs on it may do. Each run commits whole, or not at all. */
export class Conversation<Store extends PlatformStore | undefined = undefined> extends Answerable<
  ReplyOptions & PromptFacts,
  Outcome<Store, Reply>
> {
  readonly #state: State;
  readonly #settings: Json;
  /** For each node, the functions that its latest prompt offered. */
  readonly #functions = new Map<string, Tool[]>();

  constructor(
    readonly environment = new Environment(),
    { state, store, id, now, allow, ...settings }: ConversationOptions<Store> = {},
  ) {
    super();
    if (!(environment instanceof Environment)) {
      throw new TypeError("a Conversation takes an Environment first, and then its options");
    }
    if (store && (!id || state)) {
      throw new TypeError("a store needs an id, and no state");
    }
    this.#state = store ? new Platform(store, id ?? "") : new Memory();
    this.#settings = {
      ...inSnakeCase(settings),
      conversation: id,
      allow: typeof allow === "object" ? [...allow] : allow,
      now: now && Math.floor(now.getTime() / 1000),
    };
    if (state) {
      void this.#perform({ dry_run: false }, (session) => session.call("import_state", [state]));
    }
  }

  /** Renders a prompt. */
  render(
    template: Template,
    data?: Data,
    { tools, tokenizer, ...options }: RenderOptions = {},
  ): Outcome<Store, Prompt<Store>> {
    if (!(template instanceof Template)) {
      throw new TypeError(
        `render takes a Template, not ${typeof template}; make one with environment.fromString(source) or .getTemplate(name)`,
      );
    }
    const { engine } = template.environment;
    const { setting, functions } = offerOf(tools, this.environment.tools);
    const run = this.#run(
      engine,
      { ...inSnakeCase(options), tools: setting, answerable: true },
      tokenizer,
    );
    const finish = ({ ticket, ...fields }: Rendered): Prompt<Store> => {
      if (!this.#settings.dry_run) {
        this.#functions.set(fields.node, functions);
      }
      return new Prompt(fields, options.request ?? "openai", (streams, given) =>
        this.#open({ ticket }, functions, streams, given),
      );
    };
    const rendered = run.perform(
      "write",
      (session) => session.call("render_prompt", [template.handleOn(engine), data]) as Rendered,
    );
    return (rendered instanceof Promise ? rendered.then(finish) : finish(rendered)) as Outcome<
      Store,
      Prompt<Store>
    >;
  }

  /** Runs one command as a reply would, but cannot wait for an async one. The result's text is JSON. */
  call(name: string, args: object = {}, { node }: { node?: string } = {}): Outcome<Store, Result> {
    return this.#perform(
      { node },
      (session) => session.call("call_command", [name, args]) as Result,
    );
  }

  /** Answers the node's call with this `id`, or else its earliest unanswered call of `name`. */
  handBack(call: {
    id?: string;
    name?: string;
    result?: unknown;
    error?: string;
    node?: string;
    runId?: string;
  }): Outcome<Store, Result> {
    const { id, name, result, error, ...settings } = call;
    return this.#perform(
      inSnakeCase(settings),
      (session) => session.call("hand_back", [id, name, resultOf(result), error]) as Result,
    );
  }

  /** Merges a state into this one, key by key. */
  merge(state: Data): Outcome<Store, null> {
    return this.#perform({}, (session) => session.call("import_state", [state]) as null);
  }

  /** A copy of the whole state. */
  export(): Outcome<Store, Json> {
    const run = this.#run(this.environment.engine, {});
    return run.perform(
      "read",
      (session) => JSON.parse(session.call("export_state", []) as string) as Json,
    ) as Outcome<Store, Json>;
  }

  /** Takes back the latest reply, or the whole latest turn. A `kept` event reports each thing that stays. */
  undo({ turn = false }: { turn?: boolean } = {}): Outcome<Store, Result> {
    return this.#perform({}, (session) => session.call("undo", [turn]) as Result);
  }

  /** Replaces the first `before` messages of the transcript by one with the summary. */
  compact(summary: string, { before }: { before: number }): Outcome<Store, Result> {
    return this.#perform({}, (session) => session.call("compact", [summary, before]) as Result);
  }

  /** @internal */
  openReply(
    streams: boolean,
    { node, tools, ...options }: ReplyOptions & PromptFacts,
  ): Awaitable<Reply> {
    const { setting, functions } = offerOf(tools, this.environment.tools);
    return this.#open({ node, tools: setting }, functions, streams, options);
  }

  #open(prompt: Json, offered: Tool[], streams: boolean, options: ReplyOptions): Awaitable<Reply> {
    const functions = serversOf(
      [...[...this.#functions.values()].flat(), ...offered],
      this.environment.tools,
    );
    const run = this.#run(this.environment.engine, { ...prompt, run_id: options.runId, functions });
    return new Reply(run, streams, options).begin();
  }

  #run(engine: Engine, settings: Json, tokenizer?: Tokenizer): Run {
    return new Run(engine, this.#state, { ...this.#settings, ...settings }, tokenizer);
  }

  #perform<Value>(settings: Json, work: (session: Session) => Value): Outcome<Store, Value> {
    return this.#run(this.environment.engine, settings).perform("write", work) as Outcome<
      Store,
      Value
    >;
  }
}
