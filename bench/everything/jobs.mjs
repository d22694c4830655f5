// Times jobs of the JavaScript package for survey.py: jobs.mjs URL_OF_THE_PACKAGE
// Each line of input is [job, inputs, seconds], and is answered with the nanoseconds of one call.

import { createInterface } from "node:readline";

const { ChatTemplate, Conversation, Environment, Template } = await import(process.argv[2]);
const BATCHES = 7;
const environment = new Environment();

/** Each job prepares its inputs, and gives the function to time. */
const jobs = {
  render({ source, data, dialect = "jinja" }) {
    const template = new Template(source, { dialect });
    return () => template.render(data);
  },
  compile({ source }) {
    const jinja = new Environment({ dialect: "jinja" });
    return () => jinja.fromString(source);
  },
  request({ source, state, options }) {
    const template = environment.fromString(source);
    const conversation = new Conversation(environment, { state });
    return () => conversation.render(template, {}, options).request();
  },
  turn({ source, state, question, answer }) {
    const template = environment.fromString(source);
    const conversation = new Conversation(environment, { state });
    return () => {
      const prompt = conversation.render(template, {}, { input: question });
      prompt.request();
      return prompt.reply(answer);
    };
  },
  reply({ pieces, options }) {
    return () => new Conversation(environment).reply(pieces, options);
  },
  chat({ config, method, operands }) {
    const chat = new ChatTemplate(config);
    return () => chat[method](...operands);
  },
  stream({ config, request, pieces }) {
    const chat = new ChatTemplate(config);
    return () => {
      const parser = chat.parser(request);
      pieces.forEach((piece) => parser.feed(piece));
      parser.end();
    };
  },
  load({ config, request }) {
    return () => new ChatTemplate(JSON.parse(config)).render(request);
  },
};

async function batch(call, count) {
  const start = performance.now();
  for (let index = 0; index < count; index++) {
    const result = call();
    if (result instanceof Promise) {
      await result;
    }
  }
  return (performance.now() - start) / 1000;
}

/** The time for one call, in the median batch: the method of `cantrip bench`. */
async function nanoseconds(call, seconds) {
  let count = 1;
  while ((await batch(call, count)) < seconds / BATCHES / 2) {
    count *= 2;
  }
  const times = [];
  while (times.length < BATCHES) {
    times.push(await batch(call, count));
  }
  return (times.sort((left, right) => left - right)[BATCHES >> 1] / count) * 1e9;
}

for await (const line of createInterface({ input: process.stdin })) {
  const [job, inputs, seconds] = JSON.parse(line);
  console.log(await nanoseconds(jobs[job](inputs), seconds));
}
