from concurrent.futures import ThreadPoolExecutor

from anthropic import Anthropic

client = Anthropic()
SETTINGS = {"model": "claude-haiku-4-5", "max_tokens": 100}
TOOLS = [{"name": "weather", "input_schema": {"type": "object"}}]


def ask(text):
    return client.messages.create(messages=[{"role": "user", "content": text}], **SETTINGS).content[0].text


def answer(text):
    with client.messages.stream(messages=[{"role": "user", "content": text}], **SETTINGS) as events:
        stream = "".join(events.text_stream)
    parallel = list(ThreadPoolExecutor().map(ask, ["one", "two", "one"]))

    messages, cities = [{"role": "user", "content": "Weather?"}], []
    while True:
        with client.messages.stream(messages=messages, tools=TOOLS, **SETTINGS) as events:
            reply = events.get_final_message()
        calls = [block for block in reply.content if block.type == "tool_use"]
        if not calls:
            return {"stream": stream, "parallel": parallel, "cities": cities, "final": reply.content[0].text}
        cities += [call.input["city"] for call in calls]
        results = [{"type": "tool_result", "tool_use_id": call.id, "content": "sunny"} for call in calls]
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]
