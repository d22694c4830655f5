"""A small model on this machine, which a grammar holds to well-formed commands.

It needs torch, transformers and llguidance, and downloads the model once.
"""

import cantrip
import llguidance.hf
import llguidance.numpy
import torch
import transformers

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROMPT = """\
{% message "system" %}You help customers. To look an order up, write a command.{% endmessage %}
{% message "user" %}Has order 27 been sent?{% endmessage %}
{% message "assistant" %}command=|<|find_order(number=27)|>|{% endmessage %}
{% messages sys.transcript() %}"""

model = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
model.requires_grad_(False)
tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
vocabulary = llguidance.hf.from_tokenizer(tokenizer)
chat = cantrip.ChatTemplate(tokenizer)
environment = cantrip.Environment()
template = environment.from_string(PROMPT)


@environment.tool
def find_order(number: int) -> str:
    """Tells where an order is."""
    return f"Order {number} left the warehouse on Monday."


def generate(prompt: cantrip.Prompt, grammar: str | None) -> list[int]:
    """Samples the model's answer. At each step, llguidance rules out what the grammar forbids."""
    messages = prompt.request()["messages"]
    unread = chat.apply_chat_template(messages, add_generation_prompt=True)["input_ids"]
    matcher = llguidance.LLMatcher(vocabulary, grammar) if grammar else None
    mask = llguidance.numpy.allocate_token_bitmask(1, vocabulary.vocab_size)
    answer: list[int] = []
    cache = None
    while len(answer) < 64 and tokenizer.eos_token_id not in answer:
        step = model(torch.tensor([unread]), past_key_values=cache, logits_to_keep=1)
        scores, cache = step.logits[:, -1], step.past_key_values
        if matcher:
            llguidance.numpy.fill_next_token_bitmask(matcher, mask)
            llguidance.numpy.apply_token_bitmask_inplace(scores.numpy(), mask)
        unread = [int(torch.multinomial(torch.softmax(scores / 0.3, -1), 1))]
        answer += unread
        if matcher:
            matcher.consume_tokens(unread)
    return answer


def reply_to(prompt: cantrip.Prompt, ids: list[int]) -> cantrip.Result:
    """Reads the ids, and runs the commands in them."""
    message = chat.parse(ids, prompt.request()["messages"])
    return prompt.reply(message["content"] or "", syntax="commands")


if __name__ == "__main__":
    conversation = cantrip.Conversation(environment, language="en")
    prompt = conversation.render(template, input="Where is my order 1041?", tools=True)
    grammar = prompt.grammar("lark", tool_choice="required", parallel_tool_calls=False)
    for event in reply_to(prompt, generate(prompt, grammar)).events:
        print("The model called:", event["name"], event["args"])

    prompt = conversation.render(template, tools=True)
    print("The model reads:", prompt.request()["messages"][-1]["content"])
    answer = generate(prompt, prompt.grammar("lark", tool_choice="none"))
    print("The user reads:", reply_to(prompt, answer).display)
