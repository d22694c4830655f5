"""For a model without native tools: the prompt teaches a command, and the reply writes it."""

import cantrip

PROMPT = """\
{% message "system" %}To look an order up, write command=|<|find_order(id="ID")|>|{% endmessage %}
{% messages sys.transcript() %}"""
# What a model might answer to each of two requests.
REPLIES = ['command=|<|find_order(id="A-1041")|>|', "Your parcel was lost on Monday."]

environment = cantrip.Environment()
environment.commands["find_order"] = lambda id: {"id": id, "status": "lost", "since": "Monday"}
conversation = cantrip.Conversation(environment, language="en")
template = environment.from_string(PROMPT)

conversation.render(template, input="Where is order A-1041?")
conversation.reply(REPLIES[0])
print("The model reads:", conversation.render(template).request()["messages"][-1]["content"])
print("The user reads:", conversation.reply(REPLIES[1]).display)
