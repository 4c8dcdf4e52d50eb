"""A bank's router in two stages: a word filter shortlists operations, then a model picks one."""

import json
import os
import re
import urllib.request
from pathlib import Path

SHORTLIST = 3
LABELS: list[dict[str, str]] = json.loads(Path(__file__).with_name("labels.json").read_text())
OPERATIONS = [label for label in LABELS if "domain" in label]
ALWAYS_AVAILABLE = [label for label in LABELS if "domain" not in label]
COMMON = {"a", "an", "and", "how", "in", "is", "it", "of", "or", "the", "to", "was"}

EXAMPLES = {
    "Who won the football?": "off_topic",
    "Reset my PIN.": "change_pin",
    "You stupid machine.": "insult",
    "It's about my thing.": "clarify",
    "Is gold a good investment?": "stock_tips",
    "Pay my phone bill.": "pay_bill",
}
REPLIES = {
    "clarify": "Could you tell me a little more about what you need?",
    "off_topic": "I can't help with that. I can help with accounts, cards and payments.",
    "insult": "I'm sorry that this is frustrating. Would you like to speak to a person?",
    "stock_tips": "I can't give investment advice. Please speak to a financial adviser.",
}


def words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"[a-z]+", text.lower()) if word not in COMMON}


def shortlist(message: str) -> list[dict[str, str]]:
    def shared(label: dict[str, str]) -> int:
        return len(words(message) & words(label["description"]))

    return sorted(filter(shared, OPERATIONS), key=shared, reverse=True)[:SHORTLIST]


def classify(message: str, choices: list[dict[str, str]]) -> str:
    messages = [{"role": "system", "content": "Name the topic of each message to a bank."}]
    for example, name in EXAMPLES.items():
        messages += [{"role": "user", "content": example}, {"role": "assistant", "content": json.dumps(name)}]
    menu = "\n".join(f"{label['name']}: {label['description']}" for label in choices)
    messages.append({"role": "user", "content": f"Topics:\n{menu}\n\nMessage: {message}"})
    schema = {"type": "string", "enum": [label["name"] for label in choices]}
    body = {
        "model": "smollm2-360m",
        "messages": messages,
        "temperature": 0,
        "max_tokens": 16,
        "response_format": {"type": "json_schema", "json_schema": {"name": "route", "schema": schema}},
    }
    request = urllib.request.Request(
        os.environ["OPENAI_BASE_URL"].rstrip("/") + "/chat/completions",
        json.dumps(body).encode(),
        {"Content-Type": "application/json", "Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}"},
    )
    with urllib.request.urlopen(request) as response:
        return str(json.loads(json.load(response)["choices"][0]["message"]["content"]))


def route(message: str) -> dict[str, object]:
    operations = shortlist(message)
    chosen = classify(message, operations + ALWAYS_AVAILABLE)
    return {"route": chosen, "reply": REPLIES.get(chosen, "One moment."), "shortlist": [label["name"] for label in operations]}
