// An agent with one tool, on OpenAI's API or a server that is compatible with it.
//
//     export OPENAI_API_KEY=…    # and OPENAI_BASE_URL, for another server
//     npx tsx agent.ts MODEL "Where is order A-1041?"

import { CommandError, Conversation, Environment, tool } from "cantrip";
import OpenAI from "openai";
import { z } from "zod";

const PROMPT = `\
{% message "system" %}You answer questions about orders from {{ shop }}.{% endmessage %}
{% messages sys.transcript() %}`;
const MOST_STEPS = 8;

const findOrder = tool({
  name: "find_order",
  description: "Looks an order up.",
  parameters: z.object({ id: z.string().describe("such as A-1041") }),
  execute({ id }) {
    if (id !== "A-1041") {
      throw new CommandError(`there is no order ${id}`);
    }
    return { status: "shipped", total: 24.5 };
  },
});

async function answer(model: string, question: string): Promise<void> {
  const client = new OpenAI();
  const environment = new Environment();
  const template = environment.fromString(PROMPT);
  const conversation = new Conversation(environment, { language: "en" });

  for (let step = 0; step < MOST_STEPS; step++) {
    const input = step === 0 ? question : undefined;
    const prompt = conversation.render(
      template,
      { shop: "the lamp shop" },
      { input, tools: [findOrder] },
    );
    const request = prompt.request("openai") as Pick<
      OpenAI.ChatCompletionCreateParams,
      "messages" | "tools"
    >;
    const stream = prompt.stream(
      await client.chat.completions.create({ model, stream: true, ...request }),
    );
    for await (const event of stream) {
      if (event.type === "text") {
        process.stdout.write(String(event.text));
      }
    }
    // A model that has called a tool goes again, to read the result.
    if (!stream.result.events.some(({ type }) => type === "command" || type === "error")) {
      process.stdout.write("\n");
      return;
    }
  }
  throw new Error(`no answer after ${String(MOST_STEPS)} steps`);
}

const [model = "", question = ""] = process.argv.slice(2);
await answer(model, question);
