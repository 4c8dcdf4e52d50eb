import asyncio
import json

from openai import AsyncOpenAI

client = AsyncOpenAI()
MODEL = "gpt-4o-mini"
TOOLS = [{"type": "function", "function": {"name": "weather", "parameters": {"type": "object"}}}]


async def ask(text):
    reply = await client.chat.completions.create(model=MODEL, messages=[{"role": "user", "content": text}])
    return reply.choices[0].message.content


async def answer(text):
    chunks = await client.chat.completions.create(
        model=MODEL, messages=[{"role": "user", "content": text}], stream=True, stream_options={"include_usage": True}
    )
    stream = "".join([chunk.choices[0].delta.content or "" async for chunk in chunks if chunk.choices])
    parallel = await asyncio.gather(ask("one"), ask("two"), ask("one"))
    assert len((await client.embeddings.create(model="text-embedding-3-small", input=text)).data[0].embedding) == 64

    messages, cities = [{"role": "user", "content": "Weather?"}], []
    while True:
        message = (await client.chat.completions.create(model=MODEL, messages=messages, tools=TOOLS)).choices[0].message
        if not message.tool_calls:
            return {"stream": stream, "parallel": parallel, "cities": cities, "final": message.content}
        messages.append(message)
        for call in message.tool_calls:
            cities.append(json.loads(call.function.arguments)["city"])
            messages.append({"role": "tool", "tool_call_id": call.id, "content": "sunny"})
