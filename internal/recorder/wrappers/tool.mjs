// Lets holdfast record, replay and stub a function. Outside holdfast, tool() only makes it async.
// Written by `holdfast wrapper node`. Arguments and results must be JSON.
import { AsyncLocalStorage } from "node:async_hooks";

/** @type {AsyncLocalStorage<string>} */
const within = new AsyncLocalStorage();

/**
 * @param {string} url
 * @param {unknown} body
 * @returns {Promise<{run?: string, result?: any}>}
 */
async function post(url, body) {
  const response = await fetch(url, { method: "POST", body: JSON.stringify(body) });
  const reply = /** @type {{run?: string, result?: any, error?: string, message?: string}} */ (await response.json());
  if (reply.error) throw new Error(reply.message ?? reply.error);
  return reply;
}

/**
 * Wraps a function.
 * @template {unknown[]} Args
 * @template Result
 * @param {string} name its name under `tools:`
 * @param {(...args: Args) => Result} run
 * @returns {(...args: Args) => Promise<Awaited<Result>>}
 */
export function tool(name, run) {
  const recorder = process.env.HOLDFAST_RECORDER;
  return /** @returns {Promise<any>} */ async (...args) => {
    if (!recorder) return run(...args);
    const reply = await post(`${recorder}/function/${name}?within=${within.getStore() ?? ""}`, recorded(args));
    if (!reply.run) return reply.result;
    try {
      const result = await within.run(name, run, ...args);
      await post(reply.run, { result });
      return result;
    } catch (error) {
      await post(reply.run, { error: error instanceof Error ? error.message : String(error) });
      throw error;
    }
  };
}

/**
 * One argument is recorded as it is, and several as a list. The Vercel AI SDK and LangChain add their own state as a second.
 * @param {unknown[]} args
 * @returns {unknown}
 */
function recorded(args) {
  const [first] = args;
  const frameworkCall = args.length === 2 && Object(args[1]) === args[1] && ("toolCallId" in Object(args[1]) || "configurable" in Object(args[1]));
  return args.length <= 1 || frameworkCall ? (first ?? {}) : args;
}
