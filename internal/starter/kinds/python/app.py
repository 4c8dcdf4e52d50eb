"""Stands in for your app."""


def answer(message: str) -> str:
    """Name the team that should answer a message."""
    if "refund" in message or "invoice" in message:
        return "billing"
    if "crash" in message or "error" in message:
        return "technical"
    return "other"
