import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { CommandError, Conversation, Environment, Template } from "cantrip";
import { z } from "zod";

import { answer, eventsOf } from "./support.js";

const template = new Template(
  '{% message "system" %}Be brief.{% endmessage %}{% messages sys.transcript() %}',
);

/** A database with one lock, whose every answer comes late. */
class Database {
  #texts = new Map();
  #lock = Promise.resolve();

  async load(id) {
    await sleep(1);
    return this.#texts.get(id);
  }

  edit(id, change) {
    const edited = this.#lock.then(async () => {
      const text = change(await this.load(id));
      await sleep(1);
      if (text !== undefined) {
        this.#texts.set(id, text);
      }
    });
    this.#lock = edited.catch(() => undefined);
    return edited;
  }
}

/** Each gives a function that gives a handle on one conversation. */
const STORES = {
  "in memory"(environment) {
    const conversation = new Conversation(environment, { language: "en" });
    return () => conversation;
  },
  "in a database"(environment) {
    const store = new Database();
    return () => new Conversation(environment, { store, id: "one", language: "en" });
  },
};

function testEachStore(name, work, environment) {
  for (const [place, make] of Object.entries(STORES)) {
    test(`${name}, ${place}`, () => work(make(environment)));
  }
}

async function resultsIn(conversation) {
  const { transcript } = await conversation.export();
  return transcript.filter(({ role }) => role === "tool").map(({ content }) => content);
}

testEachStore("a tool's result is in the next request", async (open) => {
  const parameters = z.object({
    id: z.string().transform(Number),
    rush: z.boolean().default(false),
  });
  const order = {
    name: "order",
    description: "Finds an order.",
    parameters,
    execute: (args) => args,
  };
  const conversation = open();
  const prompt = await conversation.render(template, {}, { input: "Where?", tools: [order] });
  assert.deepEqual(prompt.request("openai").tools[0].function.parameters.required, ["id"]);
  await prompt.reply(answer(null, ["a", "order", { id: "7" }]));
  const { messages } = (await open().render(template)).request("anthropic");
  assert.match(
    JSON.stringify(messages.at(-1).content[0].content),
    /\\"id\\": ?7, ?\\"rush\\": ?false/,
  );
});

testEachStore("only what this prompt offered runs", async (open) => {
  const ran = [];
  const named = (mark) => ({ name: "pay", execute: () => ran.push(mark) });
  const conversation = open();
  const first = await conversation.render(template, {}, { input: "Pay.", tools: [named("first")] });
  const second = await conversation.render(template, {}, { tools: [named("second")] });
  const without = await conversation.render(template);
  assert.equal(eventsOf(await without.reply(answer(null, ["a", "pay", {}])), "error").length, 1);
  await first.reply(answer(null, ["b", "pay", {}]));
  await second.reply(answer(null, ["c", "pay", {}]));
  assert.deepEqual(ran, ["first", "second"]);
});

testEachStore("async tools run together, and their results keep the calls' order", async (open) => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const tools = [
    { name: "wait", execute: () => released },
    { name: "release", execute: async () => (release("first"), "second") },
  ];
  const prompt = await open().render(template, {}, { input: "Go.", tools });
  await prompt.reply(answer(null, ["a", "wait", {}], ["b", "release", {}]));
  assert.deepEqual(await resultsIn(open()), ["first", "second"]);
});

testEachStore(
  "wrong arguments and a tool's errors reach the model, and a secret does not",
  async (open) => {
    const secret = new Error("password");
    const tools = [
      {
        name: "even",
        parameters: z.object({
          n: z
            .number()
            .max(9)
            .refine((n) => n % 2 === 0, "odd"),
        }),
        execute: () => "ran",
      },
      { name: "refuse", execute: () => Promise.reject(new CommandError("no such order")) },
      { name: "crash", execute: () => Promise.reject(secret) },
    ];
    const prompt = await open().render(template, {}, { input: "Go.", tools });
    const calls = [
      ["a", "even", { n: 10 }],
      ["b", "even", { n: 3 }],
      ["c", "refuse", {}],
      ["d", "crash", {}],
    ];
    await assert.rejects(prompt.reply(answer(null, ...calls)), (error) => error === secret);
    const results = await resultsIn(open());
    [/9/, /n: odd/, /no such order/, /crash failed with Error$/].forEach((wanted, index) =>
      assert.match(results[index], wanted),
    );
  },
);

const payments = [];
const pay = { name: "pay", execute: () => sleep(30).then(() => payments.push("paid")) };
testEachStore(
  "two workers with one run id pay once",
  async (open) => {
    payments.length = 0;
    await open().render(template, {}, { input: "Pay.", tools: true });
    const work = () => open().reply(answer("Paying.", ["a", "pay", {}]), { runId: "job" });
    const results = await Promise.all([work(), work()]);
    assert.deepEqual(payments, ["paid"]);
    assert.deepEqual(
      results.map(({ display }) => display),
      ["Paying.", "Paying."],
    );
  },
  new Environment({ tools: [pay] }),
);

testEachStore("replies that overlap are all kept", async (open) => {
  await Promise.all(Array.from({ length: 10 }, (_, index) => open().reply(`Reply ${index}`)));
  assert.equal((await open().export()).transcript.length, 10);
});

testEachStore("a call waits for approval over a later turn", async (open) => {
  const prompt = await open().render(
    template,
    {},
    { input: "Refund.", tools: [{ name: "refund", parameters: z.object({}) }] },
  );
  const [call] = eventsOf(await prompt.reply(answer(null, ["a", "refund", {}])), "command");
  await (await open().render(template, {}, { input: "Well?" })).reply("Soon.");
  await open().handBack({ id: call.id, result: new Map([["paid", 10n]]) });
  assert.match((await resultsIn(open()))[0], /"paid": ?10/);
});

testEachStore("undo and compact", async (open) => {
  for (const input of ["One", "Two", "Three"]) {
    await (await open().render(template, {}, { input })).reply(`After ${input}`);
  }
  await open().undo({ turn: true });
  await open().compact("It began.", { before: 2 });
  const { transcript } = await open().export();
  assert.deepEqual(transcript.map(({ content }) => content).slice(1), ["Two", "After Two"]);
});

testEachStore("a stream shows text, and leaves nothing if it is dropped", async (open) => {
  async function* pieces() {
    yield* "<think>Hm.</think>Hi 😀".split("");
  }
  for await (const event of open().stream(pieces())) {
    assert.equal(event.type, "thinking_delta");
    break;
  }
  assert.deepEqual((await open().export()).transcript ?? [], []);
  const stream = open().stream(pieces());
  let shown = "";
  for await (const event of stream) {
    shown += event.type === "text" ? event.text : "";
  }
  assert.deepEqual([shown, stream.result.display], ["Hi 😀", "Hi 😀"]);
});

testEachStore("the stop button keeps what the user saw", async (open) => {
  const reply = await (await open().render(template, {}, { input: "Go." })).begin();
  reply.feed({
    object: "chat.completion.chunk",
    choices: [{ index: 0, delta: { content: "Once upon" } }],
  });
  assert.equal((await reply.end({ truncated: true })).finish, "cut");
  assert.equal((await open().export()).transcript.at(-1).content, "Once upon");
});

test("commands and spells are the program's functions, and data is neither", async () => {
  const environment = new Environment({
    commands: { add: async ({ a, b }) => a + b },
    spells: { shout: (body) => body.toUpperCase() },
  });
  const conversation = new Conversation(environment);
  const text = "<shout>hi</shout> command=|<|add(a=1, b=2)|>|";
  const prompt = conversation.render(environment.fromString("{{ text }}"), { text });
  assert.deepEqual([prompt.text, prompt.events], [text, []]);
  const result = await conversation.reply(text);
  assert.match(result.display, /^HI/);
  assert.equal(eventsOf(result, "command")[0].result, 3);
});

test("a picture is a tool's result", async () => {
  const picture = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");
  const conversation = new Conversation();
  const prompt = conversation.render(
    template,
    {},
    { input: "Look.", tools: [{ name: "look", execute: () => picture }] },
  );
  await prompt.reply(answer(null, ["a", "look", {}]));
  const [{ content }] = conversation.render(template).request("anthropic").messages.at(-1).content;
  assert.deepEqual(content[0].source, {
    type: "base64",
    media_type: "image/png",
    data: picture.toString("base64"),
  });
});

test("a budget leaves out old turns", () => {
  const transcript = Array.from({ length: 200 }, (_, index) => ({
    role: index % 2 ? "assistant" : "user",
    content: `Message ${index}`,
  }));
  const conversation = new Conversation(undefined, { state: { transcript } });
  const prompt = conversation.render(
    template,
    {},
    { input: "Now.", budget: 200, request: "openai" },
  );
  assert.ok(prompt.tokens <= 200 && prompt.estimated);
  assert.deepEqual(
    [0, -1].map((index) => prompt.request().messages.at(index).content),
    ["Be brief.", "Now."],
  );
});

test("a store's failure comes through, and commits nothing", async () => {
  const away = new Error("the database is away");
  const store = { load: () => undefined, edit: () => Promise.reject(away) };
  await assert.rejects(
    new Conversation(undefined, { store, id: "one" }).reply("Hi"),
    (error) => error === away,
  );
});
