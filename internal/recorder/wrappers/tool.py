"""Lets holdfast record, replay and stub a function. Outside holdfast, @tool changes nothing.

Written by `holdfast wrapper python`. Arguments and results must be JSON.
"""

from __future__ import annotations

import contextlib
import contextvars
import functools
import http.client
import inspect
import json
import os
import urllib.parse
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

_within: contextvars.ContextVar[str] = contextvars.ContextVar("holdfast_within", default="")


class ToolError(Exception):
    """A recorded or stubbed failure, or a call that holdfast refused."""


def _post(url: str, body: object) -> dict[str, Any]:
    address = urllib.parse.urlsplit(url)
    connection = http.client.HTTPConnection(address.netloc)
    try:
        connection.request("POST", f"{address.path}?{address.query}", json.dumps(body, allow_nan=False).encode())
        response = connection.getresponse()
        reply: dict[str, Any] = json.load(response)
    finally:
        connection.close()
    if "error" in reply:
        raise ToolError(reply.get("message", reply["error"]))
    return reply


def tool(function: F) -> F:
    """Wraps a function, which is named under `tools:` by its own name."""
    recorder = os.environ.get("HOLDFAST_RECORDER")
    if not recorder:
        return function
    name, signature = function.__name__, inspect.signature(function)

    def ask(args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        given = signature.bind(*args, **kwargs).arguments
        arguments = {key: value for key, value in given.items() if key not in ("self", "cls")}
        return _post(f"{recorder}/function/{name}?within={_within.get()}", arguments)

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        reply = ask(args, kwargs)
        if "run" not in reply:
            return reply["result"]
        with _running(name, reply["run"]) as returned:
            return returned(function(*args, **kwargs))

    @functools.wraps(function)
    async def call_async(*args: Any, **kwargs: Any) -> Any:
        reply = ask(args, kwargs)
        if "run" not in reply:
            return reply["result"]
        with _running(name, reply["run"]) as returned:
            return returned(await function(*args, **kwargs))

    return cast(F, call_async if inspect.iscoroutinefunction(function) else call)


@contextlib.contextmanager
def _running(name: str, report_to: str) -> Iterator[Callable[[object], object]]:
    """Reports what a function returns or raises."""

    def returned(result: object) -> object:
        _post(report_to, {"result": result})
        return result

    outer = _within.set(name)
    try:
        yield returned
    except Exception as error:
        _post(report_to, {"error": str(error) or type(error).__name__})
        raise
    finally:
        _within.reset(outer)
