from concurrent.futures import ThreadPoolExecutor

import boto3

client = boto3.client("bedrock-runtime")
MODEL = "us.anthropic.claude-haiku-4-5-20251001-v1:0"
TOOLS = {"tools": [{"toolSpec": {"name": "weather", "inputSchema": {"json": {"type": "object"}}}}]}


def opening(text):
    return [{"role": "user", "content": [{"text": text}]}]


def ask(text):
    return client.converse(modelId=MODEL, messages=opening(text))["output"]["message"]["content"][0]["text"]


def answer(text):
    events = client.converse_stream(modelId=MODEL, messages=opening(text))["stream"]
    stream = "".join(event["contentBlockDelta"]["delta"]["text"] for event in events if "contentBlockDelta" in event)
    parallel = list(ThreadPoolExecutor().map(ask, ["one", "two", "one"]))

    messages, cities = opening("Weather?"), []
    while True:
        message = client.converse(modelId=MODEL, messages=messages, toolConfig=TOOLS)["output"]["message"]
        calls = [block["toolUse"] for block in message["content"] if "toolUse" in block]
        if not calls:
            return {"stream": stream, "parallel": parallel, "cities": cities, "final": message["content"][0]["text"]}
        cities += [call["input"]["city"] for call in calls]
        results = [{"toolResult": {"toolUseId": call["toolUseId"], "content": [{"text": "sunny"}]}} for call in calls]
        messages += [message, {"role": "user", "content": results}]
