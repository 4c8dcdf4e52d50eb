import json
from concurrent.futures import ThreadPoolExecutor

from openai import OpenAI

client = OpenAI()
MODEL = "gpt-4o-mini"
TOOLS = [{"type": "function", "name": "weather", "parameters": {"type": "object"}}]


def ask(text):
    return client.responses.create(model=MODEL, input=text).output_text


def answer(text):
    with client.responses.stream(model=MODEL, input=text) as events:
        stream = "".join(event.delta for event in events if event.type == "response.output_text.delta")
    parallel = list(ThreadPoolExecutor().map(ask, ["one", "two", "one"]))

    items, cities = [{"role": "user", "content": "Weather?"}], []
    while True:
        reply = client.responses.create(model=MODEL, input=items, tools=TOOLS)
        calls = [item for item in reply.output if item.type == "function_call"]
        if not calls:
            return {"stream": stream, "parallel": parallel, "cities": cities, "final": reply.output_text}
        items += reply.output
        for call in calls:
            cities.append(json.loads(call.arguments)["city"])
            items.append({"type": "function_call_output", "call_id": call.call_id, "output": "sunny"})
