"""A shop's support agent. It asks the carrier about a parcel or searches the help articles, and then answers."""

import os
import shlex
import urllib.error
import urllib.request

from mcp import Client, StdioServerParameters
from openai import AsyncOpenAI
from pydantic import BaseModel

MODEL = "smollm2-360m"
CARRIER_URL = os.environ.get("CARRIER_URL", "http://127.0.0.1:8361")
HELP_COMMAND = shlex.split(os.environ.get("HELP_MCP", "python3 help_server.py"))

EXTRACT = "Give the parcel number in the message, or null if it has none."

openai = AsyncOpenAI()


class Subject(BaseModel):
    """A model this small cannot call functions, so what it extracts decides the tool."""

    parcel: int | None


def track_parcel(number: int) -> str:
    try:
        with urllib.request.urlopen(f"{CARRIER_URL}/parcels/{number}.txt") as reply:
            return str(reply.read().decode().strip())
    except urllib.error.HTTPError as error:
        if error.code != 404:
            raise
        return f"Parcel {number} was not found."


async def search_help(query: str) -> str:
    async with Client(StdioServerParameters(command=HELP_COMMAND[0], args=HELP_COMMAND[1:])) as server:
        found = await server.call_tool("search_help", {"query": query})
    return " ".join(article["text"] for article in found.structured_content["result"])


async def answer(question: str) -> str:
    extracted = await openai.chat.completions.parse(
        model=MODEL,
        temperature=0,
        response_format=Subject,
        messages=[{"role": "system", "content": EXTRACT}, {"role": "user", "content": question}],
    )
    subject = extracted.choices[0].message.parsed
    # The model may invent a number.
    if subject and subject.parcel is not None and str(subject.parcel) in question:
        facts = track_parcel(subject.parcel)
    else:
        facts = await search_help(question)

    reply = await openai.chat.completions.create(
        model=MODEL,
        temperature=0,
        max_tokens=40,
        messages=[
            {"role": "system", "content": "Answer in one sentence, from the facts alone."},
            {"role": "user", "content": f"Facts: {facts}\nQuestion: {question}"},
        ],
    )
    return reply.choices[0].message.content or ""
