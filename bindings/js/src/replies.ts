/** A model's reply, as it arrives. */

import { Calls } from "./calls.js";
import type { ChatArguments, ChatTemplate } from "./chat.js";
import type { Handle } from "./handles.js";
import type { Run } from "./run.js";
import type { Awaitable } from "./stores.js";
import type { Offered } from "./tools.js";
import {
  type Event,
  Halves,
  inSnakeCase,
  type Json,
  JsonText,
  RawBytes,
  type Result,
} from "./values.js";

/** Text, or a chat API's bytes; or one of its events, as its SDK gives it. */
export type Piece = string | Uint8Array | object;
export type Pieces = Iterable<Piece> | AsyncIterable<Piece>;

export interface ReplyOptions {
  /** A reply with an id that was committed gives its first result again, and runs nothing. */
  runId?: string;
  /** Only a chat API's raw bytes need it. */
  format?: "text" | "openai" | "responses" | "anthropic";
  /** The text is this model's own output, for a prompt that was rendered with these arguments. */
  model?: ChatTemplate;
  modelArguments?: ChatArguments;
  /** The prompt opened the thinking, so the reply starts inside it. */
  thinking?: boolean;
  /** Records the reply, and runs nothing. */
  raw?: boolean;
  syntax?: "none" | readonly ("thinking" | "spells" | "commands")[];
}

/** For a reply to a prompt that is not at hand: its node, and the tools that it offered. */
export interface PromptFacts {
  node?: string;
  tools?: boolean | Iterable<Offered>;
}

type Feeding = [operation: string, parameters: unknown[]];

/** Frees a reply that was dropped before its end. */
const abandoned = new FinalizationRegistry<() => void>((close) => {
  close();
});

/** This stands apart from the class, since a finalizer must not refer to its own object. */
function closing(run: Run, model: Handle | undefined): () => void {
  return () => {
    run.close();
    model?.unpin();
  };
}

function appendingTo(events: Event[]): (event: Event) => void {
  return (event) => {
    events.push(event);
  };
}

/** A reply that you feed by hand. Nothing takes effect until `end`. */
export class Reply {
  readonly #run: Run;
  readonly #beginning: unknown[];
  readonly #close: () => void;
  readonly #halves = new Halves();
  readonly #shown: Event[] = [];
  /** With a run id, all that was fed: it is fed again after a wait for another run with that id. */
  readonly #fed: Feeding[] | undefined;
  #hasShownText = false;
  #stage: "open" | "ending" | "closed" = "open";

  /** @internal */
  constructor(
    run: Run,
    streams: boolean,
    { runId, model, modelArguments, ...options }: ReplyOptions,
  ) {
    this.#run = run;
    this.#fed = runId === undefined ? undefined : [];
    const settings = {
      ...inSnakeCase(options),
      model_arguments: model?.argumentsFor(modelArguments ?? {}),
    };
    this.#beginning = [settings, model?.handle, streams ? appendingTo(this.#shown) : undefined];
    model?.handle.pin();
    this.#close = closing(run, model?.handle);
    abandoned.register(this, this.#close, this);
  }

  /** @internal */
  begin(): Awaitable<this> {
    const { state, session } = this.#run;
    return state.read(session, () => {
      this.#attempt(() => {
        this.#run.start();
        session.callLasting("begin_reply", this.#beginning);
        for (const [operation, parameters] of this.#fed ?? []) {
          session.call(operation, parameters);
        }
      });
      return this;
    });
  }

  /** Takes a piece that was split anywhere, and gives what can be shown so far. */
  feed(piece: Piece): Event[] {
    return this.take(piece, true);
  }

  /** The events of the stream, such as `text` and `reset`, that have not been taken yet. */
  shown(): Event[] {
    this.#hasShownText ||= this.#shown.length > 0;
    return this.#shown.splice(0);
  }

  /** Runs the tools and commits. `truncated` says that the model hit its limit on tokens, or that the user stopped it. */
  async end({ truncated = false }: { truncated?: boolean } = {}): Promise<Result> {
    this.#pass("feed_reply", this.#halves.rest());
    this.#stage = "ending";
    try {
      for (;;) {
        const result = this.#run.mustWait ? undefined : await this.#finish(truncated);
        if (result) {
          return result;
        }
        await this.#run.wait();
        this.#shown.splice(0, Infinity, ...(this.#hasShownText ? [{ type: "reset" }] : []));
        await this.begin();
      }
    } finally {
      this.#free();
    }
  }

  /** Ends it with no effect, unless `end` has been called. */
  abandon(): void {
    if (this.#stage === "open") {
      this.#free();
    }
  }

  /** @internal */
  take(piece: Piece, isEvent: boolean): Event[] {
    if (typeof piece === "string") {
      this.#pass("feed_reply", this.#halves.join(piece));
    } else if (piece instanceof Uint8Array) {
      // The caller may use its buffer again.
      this.#pass("feed_reply", new RawBytes(this.#fed ? new Uint8Array(piece) : piece));
    } else {
      this.#pass("feed_object", jsonOf(piece), isEvent);
    }
    return this.shown();
  }

  #free(): void {
    if (this.#stage !== "closed") {
      this.#stage = "closed";
      abandoned.unregister(this);
      this.#close();
    }
  }

  #pass(operation: string, ...parameters: unknown[]): void {
    if (this.#stage !== "open") {
      throw new Error("the reply has ended or failed");
    }
    this.#fed?.push([operation, parameters]);
    if (!this.#run.mustWait && parameters[0] !== "") {
      this.#attempt(() => this.#run.session.call(operation, parameters));
    }
  }

  /** Gives undefined if the run must wait for another. Any other failure ends the reply. */
  #attempt<Outcome>(work: () => Outcome): Outcome | undefined {
    try {
      return work();
    } catch (error) {
      if (this.#run.mustWait) {
        return undefined;
      }
      this.abandon();
      throw error;
    }
  }

  /** The tools start only after the first step, so that the claim on the run's id is durable by then. */
  async #finish(truncated: boolean): Promise<Result | undefined> {
    const { state, session } = this.#run;
    const calls = new Calls(true);
    const step = (work: () => unknown): Awaitable<unknown> =>
      state.write(session, () => this.#attempt(() => calls.during(work)));
    const commit = (): unknown => session.call("end_reply", [truncated]);
    let result = await step(() => {
      session.call("start_commands", [truncated]);
      return calls.hasWaiting ? undefined : commit();
    });
    if (calls.hasWaiting && !this.#run.mustWait) {
      await this.#run.whileAlive(calls.runWaiting());
      result = await step(commit);
    }
    calls.rethrow();
    return result as Result | undefined;
  }
}

function jsonOf(piece: unknown): string {
  if (typeof piece !== "object" || piece === null) {
    throw new TypeError(`a reply is text, bytes or a chat API's answer, not ${String(piece)}`);
  }
  return piece instanceof JsonText ? piece.text : JSON.stringify(piece);
}

function isPieces(reply: unknown): reply is Pieces {
  const isObject = typeof reply === "object" && reply !== null && !(reply instanceof Uint8Array);
  return isObject && (Symbol.iterator in reply || Symbol.asyncIterator in reply);
}

/** The events of a streamed reply, for `for await`. After that, `result` is set. */
export class Stream implements AsyncIterable<Event> {
  result!: Result;
  #begin: (() => Awaitable<Reply>) | undefined;
  readonly #pieces: Pieces;

  /** @internal */
  constructor(begin: () => Awaitable<Reply>, pieces: Pieces) {
    this.#begin = begin;
    this.#pieces = pieces;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Event, void> {
    const begin = this.#begin;
    this.#begin = undefined;
    if (!begin) {
      throw new Error("a stream can be read only once");
    }
    const reply = await begin();
    try {
      for await (const piece of this.#pieces) {
        yield* reply.feed(piece);
      }
      this.result = await reply.end();
    } finally {
      reply.abandon();
    }
    yield* reply.shown();
    yield* this.result.events;
  }
}

/** The ways to answer a prompt. `Begun` is a promise if the conversation has a store. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- each subclass fixes it
export abstract class Answerable<Options extends ReplyOptions, Begun> {
  /** @internal */
  abstract openReply(streams: boolean, options: Options): Awaitable<Reply>;

  /** Starts a reply to feed by hand. */
  begin(options = {} as Options): Begun {
    return this.openReply(true, options) as Begun;
  }

  /** Processes a reply: text, a chat API's answer, or the pieces of either. Async tools run together. */
  async reply(
    answer: Piece | Pieces,
    { truncated, ...options } = {} as Options & { truncated?: boolean },
  ): Promise<Result> {
    const arrived = await (answer as Awaitable<Piece | Pieces>);
    const reply = await this.openReply(false, options as Json as Options);
    try {
      if (isPieces(arrived)) {
        for await (const piece of arrived) {
          reply.feed(piece);
        }
      } else {
        reply.take(arrived, false);
      }
      return await reply.end({ truncated });
    } finally {
      reply.abandon();
    }
  }

  /** Processes a reply as it arrives. */
  stream(pieces: Pieces, options = {} as Options): Stream {
    return new Stream(() => this.openReply(true, options), pieces);
  }
}
