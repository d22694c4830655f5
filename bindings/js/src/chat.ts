/** Models' chat templates. */

import { type Engine, plainEngine } from "./engine.js";
import type { Limits } from "./environment.js";
import { Handle } from "./handles.js";
import { type Offered, schemaOf } from "./tools.js";
import {
  countInUnits,
  type Event,
  Halves,
  inSnakeCase,
  type Json,
  type JsonText,
  RawBytes,
  type Span,
  tellNotices,
} from "./values.js";
import { type Pointer, wasm } from "./wasm.js";

/** A list of messages, or a whole OpenAI request. */
export type Messages = readonly object[] | Json | JsonText;
/** Gives the ids of a text's tokens. */
export type Tokenizer = (text: string) => Iterable<number>;

/** Any other key is a variable for the template, such as `enable_thinking`. */
export interface ChatArguments extends Json {
  tools?: readonly Offered[] | JsonText;
  documents?: readonly object[];
  addGenerationPrompt?: boolean;
  continueFinalMessage?: boolean;
  chatTemplate?: string;
  toolChoice?: string | object;
  trustData?: boolean;
  budget?: number;
  budgetStep?: number;
  tokenizer?: Tokenizer;
}

export interface ChatOptions {
  /** Gives text even if data would start or end a turn in it. */
  trustData?: boolean;
  /** A description of the model's output, for what its template does not show. */
  replyFormat?: object;
  /** Counts tokens for budgets. Without it, counts are estimates. */
  tokenizer?: Tokenizer;
  limits?: Limits;
  /** Gets the template's notices. The default logs them. */
  onNotice?: (notice: Event) => void;
}

export type Segment =
  { token: string; id?: number; assistant: boolean } | { text: string; assistant: boolean };

/** What a model wrote. In a list of segments, a marker counts only where it came as a control token. */
export type Output = string | Uint8Array | readonly ({ token: string } | { text: string })[];
/** "lark" is for llguidance, and "gbnf" for llama.cpp. */
export type GrammarSyntax = "lark" | "gbnf";

/** An assistant's message in OpenAI's shape. What could not be read is in `errors`. */
export interface ParsedMessage {
  role: "assistant";
  content: string | null;
  reasoning_content?: string;
  tool_calls?: { id: string; type: "function"; function: { name: string; arguments: string } }[];
  errors?: Json[];
}

/** The library's `ct_chat_result`. */
const enum Wanted {
  Text,
  Segments,
}

interface Applied {
  text: string;
  segments: Segment[];
  spans: Span[];
  events: Event[];
  tokens: number;
  estimated: boolean;
}

const CHAT_BYTES = 256 << 10;

/** A model's template and its special tokens. */
export class ChatTemplate {
  /** @internal */
  readonly handle: Handle;
  readonly #engine: Engine;
  readonly #options: ChatOptions;

  /** `model` is what a tokenizer_config.json holds, or the source of a template. */
  constructor(model: object | string, options: ChatOptions = {}) {
    const engine = plainEngine({}, options.limits);
    // The copy is needed because the template may have to be compiled again later.
    const config = engine.call(
      "read_chat_config",
      typeof model === "string" ? { chat_template: model } : model,
    );
    this.#engine = engine;
    this.#options = options;
    this.handle = new Handle({
      size: CHAT_BYTES,
      parent: engine.handle,
      make: () => engine.call("new_chat", config) as Pointer,
      free: (pointer) => wasm().free_chat(pointer),
    });
    this.handle.open();
  }

  /** The special tokens, and the templates by name. */
  get config(): Json {
    return this.#engine.call("chat_config", this.handle) as Json;
  }

  /** The prompt. It throws if data would start or end a turn in it; `segments` has no such trouble. */
  render(messages: Messages, args: ChatArguments = {}): string {
    return this.#apply(messages, args, Wanted.Text).text;
  }

  /** The prompt, and which parts of it are the template's and which are data. */
  renderSpans(messages: Messages, args: ChatArguments = {}): { text: string; spans: Span[] } {
    const { text, spans } = this.#apply(messages, { trustData: true, ...args }, Wanted.Text, true);
    return { text, spans: countInUnits(text, spans) };
  }

  /** The prompt as control tokens and text, for any tokenizer to finish. */
  segments(messages: Messages, args: ChatArguments = {}): Segment[] {
    return this.#apply(messages, args, Wanted.Segments).segments;
  }

  /** As `render` with a budget, but it also tells the count and what was dropped. */
  fit(
    messages: Messages,
    args: ChatArguments & { budget: number },
  ): Pick<Applied, "text" | "tokens" | "estimated" | "events"> {
    return this.#apply(messages, args, Wanted.Text);
  }

  /** How the model writes reasoning and calls, and what its template can do. */
  describe(args: ChatArguments = {}): Json {
    return this.#engine.call(
      "describe_chat",
      this.handle,
      this.argumentsFor({ tools: [], ...args }),
    ) as Json;
  }

  /** For what the model writes after this conversation's generation prompt. */
  parser(messages: Messages, args: ChatArguments = {}): Parser {
    return new Parser(
      this.#engine,
      this.#engine.call("new_parser", this.handle, messages, this.argumentsFor(args)) as Pointer,
    );
  }

  /** A whole output as an OpenAI message. `truncated` says that it was cut short. */
  parse(
    output: Output,
    messages: Messages,
    { truncated, ...args }: ChatArguments & { truncated?: boolean } = {},
  ): ParsedMessage {
    const parser = this.parser(messages, args);
    parser.feed(output);
    parser.end({ truncated });
    return parser.message;
  }

  /** A grammar that holds the model to its format, its tools and the request's `response_format`. */
  grammar(
    messages: Messages,
    { syntax, ...args }: ChatArguments & { syntax: GrammarSyntax },
  ): string {
    const { text, events } = this.#engine.call(
      "chat_grammar",
      this.handle,
      messages,
      this.argumentsFor(args),
      syntax,
    ) as Applied;
    tellNotices(events, this.#options.onNotice);
    return text;
  }

  /**
   * A key in camel case may be an option of the library's or a variable of the template's, so it is
   * passed under both spellings.
   * @internal
   */
  argumentsFor({ tools, ...others }: ChatArguments): Json {
    const { trustData, replyFormat } = this.#options;
    const schemas = Array.isArray(tools) ? tools.map(schemaOf) : tools;
    const given = { trustData, replyFormat, ...others, tools: schemas, tokenizer: undefined };
    return { ...inSnakeCase(given), ...given };
  }

  #apply(messages: Messages, args: ChatArguments, wanted: Wanted, hasSpans = false): Applied {
    const tokenizer = args.tokenizer ?? this.#options.tokenizer;
    const applied = this.#engine.call(
      "apply_chat",
      this.handle,
      messages,
      this.argumentsFor(args),
      wanted,
      tokenizer,
      hasSpans,
    ) as Applied;
    tellNotices(applied.events, this.#options.onNotice);
    return applied;
  }
}

/** Frees a parser that was dropped before its end. */
const abandoned = new FinalizationRegistry<() => void>((free) => {
  free();
});

/** Reads one output of a model as it arrives. Its methods give OpenAI's deltas. */
export class Parser {
  readonly #halves = new Halves();
  readonly #free: () => void;
  #whole: ParsedMessage | undefined;
  #isOpen = true;

  /** @internal */
  constructor(
    private readonly engine: Engine,
    private readonly pointer: Pointer,
  ) {
    engine.handle.pin();
    this.#free = freeing(engine, pointer);
    abandoned.register(this, this.#free, this);
  }

  /** Takes a piece that was split anywhere. */
  feed(piece: Output): Json[] {
    if (typeof piece === "string") {
      return this.#take(this.#halves.join(piece));
    }
    if (piece instanceof Uint8Array) {
      return this.#take(new RawBytes(piece));
    }
    return piece.flatMap((segment) =>
      "token" in segment ? this.#take(segment.token, true) : this.#take(segment.text, false),
    );
  }

  /** Ends the output. `truncated` says that it was cut short. */
  end({ truncated = false }: { truncated?: boolean } = {}): Json[] {
    try {
      const deltas = this.#take(this.#halves.rest(), undefined, truncated);
      this.#whole = this.message;
      return deltas;
    } finally {
      if (this.#isOpen) {
        this.#isOpen = false;
        abandoned.unregister(this);
        this.#free();
      }
    }
  }

  /** All that has been read so far. */
  get message(): ParsedMessage {
    return this.#whole ?? (this.#call("parser_message") as ParsedMessage);
  }

  #take(piece: string | RawBytes, isToken?: boolean, endsTruncated?: boolean): Json[] {
    return this.#call("feed_parser", piece, isToken, endsTruncated) as Json[];
  }

  #call(operation: string, ...parameters: unknown[]): unknown {
    if (!this.#isOpen) {
      throw new Error("the output has ended");
    }
    return this.engine.call(operation, this.pointer, ...parameters);
  }
}

/** This stands apart from the class, since a finalizer must not refer to its own object. */
function freeing(engine: Engine, parser: Pointer): () => void {
  return () => {
    wasm().free_parser(parser);
    engine.handle.unpin();
  };
}
