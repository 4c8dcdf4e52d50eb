"""Serves one function over holdfast's worker protocol. The arguments are its file or module, and its name."""

from __future__ import annotations

import importlib.machinery
import json
import os
import sys
import time
from collections.abc import Awaitable, Callable, Iterable
from types import AsyncGeneratorType, GeneratorType

END_OF_LOG = b"\x1e\n"
SETTLE_SECONDS = 0.005


def keep_project_uncached() -> None:
    """Bytecode is trusted by size and whole seconds, so it could hide a quick one-character edit."""
    project, write = os.getcwd() + os.sep, importlib.machinery.SourceFileLoader.set_data

    def set_data(self: importlib.machinery.SourceFileLoader, path: str, data: bytes, **options: int) -> None:
        if not path.startswith(project) or "site-packages" in path:
            write(self, path, data, **options)

    importlib.machinery.SourceFileLoader.set_data = set_data  # type: ignore[method-assign,assignment]


def load(source: str, name: str) -> Callable[[object], object]:
    if source.endswith(".py"):
        folder, source = os.path.split(os.path.abspath(source)[:-3])
        sys.path.insert(0, folder)
        while os.path.exists(os.path.join(folder, "__init__.py")):
            folder, package = os.path.split(folder)
            source = f"{package}.{source}"
        sys.path.insert(0, folder)
        sys.modules.pop(source, None)
    found: object = importlib.import_module(source)
    for part in name.split("."):
        found = getattr(found, part)
    if not callable(found):
        raise TypeError(f"{name} is not a function")
    return found


class Runner:
    """Runs async code on one loop for good, as clients made at import stay tied to the first loop that they meet."""

    run: Callable[[Awaitable[object]], object] | None = None
    tasks: Callable[[], Iterable[object]] | None = None

    def finish(self, result: object) -> object:
        if isinstance(result, AsyncGeneratorType):
            result = gather(result)
        if isinstance(result, Awaitable):
            if self.run is None:
                import asyncio

                loop = asyncio.new_event_loop()
                asyncio.set_event_loop(loop)
                self.run, self.tasks = loop.run_until_complete, lambda: asyncio.all_tasks(loop)
            return self.finish(self.run(result))
        return join(list(result)) if isinstance(result, GeneratorType) else result

    def at_work(self) -> set[object]:
        """The threads and tasks that may yet make a call."""
        threading = sys.modules.get("threading")
        threads = [thread for thread in threading.enumerate() if thread is not threading.main_thread()] if threading else []
        return {*(thread for thread in threads if not awaits_job(thread)), *(self.tasks() if self.tasks else ())}

    def pause(self) -> None:
        if self.run:
            self.run(sys.modules["asyncio"].sleep(SETTLE_SECONDS))
        else:
            time.sleep(SETTLE_SECONDS)


def awaits_job(thread: object) -> bool:
    """Whether a thread is an executor's, with nothing to do."""
    frame = sys._current_frames().get(getattr(thread, "ident", 0))
    if not frame or frame.f_code.co_name != "_worker" or frame.f_globals.get("__name__") != "concurrent.futures.thread":
        return False
    return bool(frame.f_locals["work_queue"].empty()) and frame.f_locals.get("work_item") is None


async def gather(stream: AsyncGeneratorType[object, None]) -> object:
    return join([part async for part in stream])


def join(parts: list[object]) -> object:
    return "".join(map(str, parts)) if all(isinstance(part, str) for part in parts) else parts


def plain(value: object) -> object:
    """Converts what json cannot: Pydantic models, dataclasses, NumPy values, dates, sets, enums, decimals and paths."""
    for method in ("model_dump", "tolist", "isoformat", "__fspath__"):
        if hasattr(value, method):
            return getattr(value, method)()
    if hasattr(value, "__dataclass_fields__"):
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    if hasattr(value, "_value_"):
        return value._value_
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=str)
    if type(value).__name__ in ("Decimal", "UUID"):
        return str(value)
    raise TypeError(f"the function returned a {type(value).__name__}, which is not JSON")


def report(error: Exception) -> str:
    import traceback

    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__name__", "").split(".")[0] in ("__main__", "importlib", "asyncio"):
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)
    while type(error).__name__ == "ExceptionGroup":
        error = error.exceptions[0]  # type: ignore[attr-defined]
    return f"{type(error).__name__}: {error}"


def flush_traces() -> None:
    trace = sys.modules.get("opentelemetry.trace")
    if trace and "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT" in os.environ:
        getattr(trace.get_tracer_provider(), "force_flush", lambda: None)()


def end_log() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    os.write(2, END_OF_LOG)


def main() -> None:
    # The protocol moves to private descriptors, so that nothing the app prints or reads can reach it.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    source, name = sys.argv[1:]
    sys.argv = [source]
    keep_project_uncached()
    try:
        function, runner = load(source, name), Runner()
    except Exception as error:  # noqa: BLE001 (the app may raise anything)
        report(error)
        sys.exit(1)
    encode = json.JSONEncoder(default=plain, allow_nan=False).encode
    end_log()
    print('{"ready":1,"marks_log":true}', file=replies, flush=True)
    earlier: set[object] = set()
    for line in requests:
        request, output = json.loads(line), None
        try:
            if "settle" in request:
                runner.pause()
            else:
                os.environ.update(request["env"])
                earlier = runner.at_work()
                output = runner.finish(function(request["input"]))
            reply = encode({"id": request["id"], "output": output, "busy": bool(runner.at_work() - earlier)})
        except Exception as error:  # noqa: BLE001 (the app may raise anything)
            reply = encode({"id": request["id"], "error": report(error), "busy": bool(runner.at_work() - earlier)})
        flush_traces()
        end_log()
        print(reply, file=replies, flush=True)


if __name__ == "__main__":
    main()
