/** Turns what was typed into what the page shows. It runs in a worker, so the page never freezes. */

import {
  type Api,
  ChatTemplate,
  Conversation,
  Environment,
  type EnvironmentOptions,
  type Event,
  type Json,
  json,
  type ReplyOptions,
  type Result,
  type Span,
  TemplateError,
} from "cantrip";

import type { Diagnostic, Pane, Shown, Typed } from "./messages.js";

/** These are well below the defaults, so that a runaway template fails within a second. */
const LIMITS = { steps: 5_000_000, memory: 64 << 20 };
/** A browser takes too long to lay out more than this. */
const MOST_UNITS = 50_000;
const MOST_SPANS = 3_000;
const MOST_DIAGNOSTICS = 20;
/** The editor for each name that the library gives a source. */
const EDITOR_OF: Record<string, Diagnostic["editor"]> = {
  template: "template",
  "<chat template>": "template",
  "json()": "data",
};

function clipped(text: string): string {
  const rest = text.length - MOST_UNITS;
  return rest > 0 ? `${text.slice(0, MOST_UNITS)}\n… and ${String(rest)} more characters` : text;
}

function inJson(value: unknown, indent = 2): string {
  return clipped(
    JSON.stringify(
      value,
      (_, item: unknown) => (typeof item === "bigint" ? String(item) : item),
      indent,
    ),
  );
}

function paneOf(label: string, text: string, spans?: Span[]): Pane {
  return {
    label,
    text: clipped(text),
    spans: spans?.slice(0, MOST_SPANS).filter(({ end }) => end <= MOST_UNITS),
  };
}

function panesOf({ text, history, display, events }: Result, spans?: Span[]): Pane[] {
  const views = [
    paneOf("text: for the model", text, spans),
    paneOf("history: for later prompts", history),
    paneOf("display: for the user", display),
  ];
  const lines = events.map((event) => inJson(event, 0));
  return lines.length > 0 ? [...views, paneOf("events", lines.join("\n"))] : views;
}

function diagnosticOf(error: unknown): Diagnostic {
  if (!(error instanceof TemplateError) || error.line === 0) {
    return { severity: "error", message: error instanceof Error ? error.message : String(error) };
  }
  const { template, line, column, report } = error;
  const [first = "", ...excerpt] = report.split("\n");
  const message = first.replace(/^.*?: error: /, "");
  return {
    severity: "error",
    message,
    editor: EDITOR_OF[template],
    line,
    column,
    excerpt: excerpt.join("\n"),
  };
}

function findingOf(severity: Diagnostic["severity"], finding: Json): Diagnostic {
  const { message, line, column, excerpt } = finding as Diagnostic;
  return { severity, message, editor: "template", line, column, excerpt };
}

/** The reply goes through the agent language, in the conversation that the prompt started. */
async function runPrompt(environment: Environment, typed: Typed, shown: Shown): Promise<void> {
  const template = environment.fromString(typed.template, { name: "template" });
  const conversation = new Conversation(environment, { language: "en" });
  const data = json(typed.data);
  const prompt = conversation.render(template, data, { spans: true });
  shown.prompt = panesOf(prompt, prompt.spans);
  // These can fail where the text does not, as for a result without its call.
  try {
    const chat = new Conversation(environment, { language: "en" }).render(template, data, {
      messages: true,
    });
    shown.messages = inJson(chat.messages);
    shown.request = inJson(chat.request(typed.api as Api));
  } catch (error) {
    shown.request = diagnosticOf(error).message;
  }
  if (typed.reply) {
    shown.processed = panesOf(
      await prompt.reply(typed.reply, { format: typed.format as ReplyOptions["format"] }),
    );
  }
}

/** The data is a chat request, and the reply is what the model wrote in its own format. */
function runChat(typed: Typed, shown: Shown): void {
  const onNotice = (notice: Event): void => {
    shown.diagnostics.push(findingOf("warning", notice));
  };
  const chat = new ChatTemplate(typed.template, { limits: LIMITS, onNotice });
  const request = json(typed.data);
  const { text, spans } = chat.renderSpans(request, { addGenerationPrompt: true });
  shown.prompt = [paneOf("text: for the model", text, spans)];
  shown.messages = shown.request =
    "A chat template gives the model's own prompt. Its messages are the data.";
  if (typed.reply) {
    shown.processed = [paneOf("as a message", inJson(chat.parse(typed.reply, request)))];
  }
}

async function evaluate(given: Typed): Promise<Shown> {
  const typed = { ...given, data: given.data.trim() ? given.data : "{}" };
  const shown: Shown = {
    diagnostics: [],
    prompt: [],
    processed: [],
    messages: "",
    request: "",
    bytecode: "",
  };
  try {
    const environment = new Environment({
      dialect: typed.dialect as EnvironmentOptions["dialect"],
      limits: LIMITS,
    });
    const { errors, warnings } = environment.check("template", typed.template);
    shown.diagnostics.push(
      ...errors.map((error) => findingOf("error", error)),
      ...warnings.map((warning) => findingOf("warning", warning)),
    );
    if (errors.length === 0) {
      shown.bytecode = clipped(
        environment.fromString(typed.template, { name: "template" }).disassemble(),
      );
      if (typed.dialect === "chat") {
        runChat(typed, shown);
      } else {
        await runPrompt(environment, typed, shown);
      }
    }
  } catch (error) {
    shown.diagnostics.unshift(diagnosticOf(error));
  }
  shown.diagnostics.length = Math.min(shown.diagnostics.length, MOST_DIAGNOSTICS);
  return shown;
}

onmessage = async ({ data }: MessageEvent<Typed>) => {
  postMessage(await evaluate(data));
};
