// Serves one function over holdfast's worker protocol. The arguments are its file and its name.
import { createInterface } from "node:readline";
import { setImmediate as nextTurn, setTimeout as pause } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";

const END_OF_LOG = "\x1e\n";
const SETTLE_MS = 5;
const write = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);

/**
 * Marks the end of the log so far. The message starts on a new line, in case a child process left one unfinished.
 * @param {string} message
 */
function send(message) {
  process.stderr.write(END_OF_LOG);
  write(`\n${message}\n`);
}

/**
 * @param {string} file
 * @param {string} name
 * @returns {Promise<(input: unknown) => unknown>}
 */
async function load(file, name) {
  const module = await import(pathToFileURL(file).href).catch((error) => {
    if (error?.code !== "ERR_UNKNOWN_FILE_EXTENSION") throw error;
    throw new Error(`Node ${process.version} cannot run ${file}: use interpreter: [node, --import, tsx], or Node 22.18 or later for .ts`);
  });
  const keys = name.split(".");
  // What a CommonJS file exports is under `default`.
  let found = keys[0] in module ? module : module.default;
  let owner;
  for (const key of keys) [owner, found] = [found, found?.[key]];
  if (typeof found !== "function") throw new TypeError(`${file} exports no function named ${name}`);
  return found.bind(owner);
}

/**
 * Reads a response, a stream or a generator to its end.
 * @param {any} result
 * @returns {Promise<unknown>}
 */
async function finish(result) {
  if (result?.[Symbol.toStringTag] === "Response") {
    if (!result.ok) throw new Error(`HTTP ${result.status}: ${await result.text()}`);
    return result.text();
  }
  if (!result?.[Symbol.asyncIterator] && result?.[Symbol.toStringTag] !== "Generator") return result ?? null;
  const parts = [];
  for await (const part of result) parts.push(part);
  if (parts.every((part) => part instanceof Uint8Array)) return Buffer.concat(parts).toString();
  return parts.every((part) => typeof part === "string") ? parts.join("") : parts;
}

/**
 * Converts what JSON.stringify would drop or refuse.
 * @param {string} _key
 * @param {unknown} value
 * @returns {unknown}
 */
function plain(_key, value) {
  if (value instanceof Promise) throw new TypeError("the function returned a Promise inside its result: await it");
  if (value instanceof Error) return String(value);
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  if (typeof value === "number" && !Number.isFinite(value)) throw new TypeError(`the function returned ${value}, which is not JSON`);
  return typeof value === "bigint" ? String(value) : value;
}

/** @returns {Promise<void>} */
async function flushTraces() {
  if (!process.env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT) return;
  const provider = Reflect.get(globalThis, Symbol.for("opentelemetry.js.api.1"))?.trace;
  await (provider?.getDelegate?.() ?? provider)?.forceFlush?.().catch(console.error);
}

/**
 * Counts the timers, connections and requests that may yet lead to a call. Idle connections are not listed.
 * @returns {number}
 */
function atWork() {
  return process.getActiveResourcesInfo().filter((kind) => /Timeout|TCPSocket|Connect|Req|Process/.test(kind)).length;
}

const [file, name] = process.argv.splice(2);
const answer = await load(file, name);
send('{"ready":1,"marks_log":true}');
let earlier = 0;
for await (const line of createInterface({ input: process.stdin })) {
  const { id, input, env, settle } = JSON.parse(line);
  Object.assign(process.env, env);
  if (!settle) earlier = atWork();
  let reply;
  try {
    const output = await finish(await (settle ? pause(SETTLE_MS) : answer(input)));
    if (output instanceof Error) throw output;
    // A call that the function did not await has no connection yet.
    await nextTurn();
    reply = JSON.stringify({ id, output, busy: atWork() > earlier }, plain);
  } catch (error) {
    console.error(error);
    reply = JSON.stringify({ id, error: error instanceof Error ? String(error) : inspect(error), busy: atWork() > earlier });
  }
  await flushTraces();
  send(reply);
}
process.exit(0);
