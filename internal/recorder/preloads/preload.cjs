// Asks holdfast's recorder where each TCP connection should go, so that no client can pass it by. Every Node client
// ends in Socket.connect, whichever agent or dispatcher it brings.
"use strict";
const { Socket, isIP } = require("node:net");

const { HOLDFAST_RECORDER: recorder = "", HOLDFAST_DIRECT: direct = "" } = process.env;
const [, recorderHost, recorderPort, token] = /\/\/(.+):(\d+)(.*)/.exec(recorder) ?? [];
const exempt = new Set(direct.split(","));
/** @type {(this: Socket, ...args: any[]) => Socket} */
const connect = Socket.prototype.connect;

/**
 * @param {string} host
 * @param {number} port
 * @returns {Promise<{host?: string, port?: number}>} what to change in the address
 */
async function route(host, port) {
  const socket = connect.call(new Socket(), Number(recorderPort), recorderHost).setEncoding("utf8");
  socket.write(`GET ${token}/route/${encodeURIComponent(host)}/${port} HTTP/1.0\r\n\r\n`);
  let reply = "";
  for await (const piece of socket) reply += piece;
  const [head, body] = reply.split("\r\n\r\n");
  if (head.split(" ")[1] !== "200") throw Object.assign(new Error(body), { code: "ECONNREFUSED" });
  return body ? { host: recorderHost, port: Number(body) } : {};
}

/**
 * @this {Socket}
 * @param {any[]} args
 */
function connectByRoute(...args) {
  const given = Array.isArray(args[0]) ? args[0] : args; // net.connect passes them as one list
  const options = typeof given[0] === "object" ? given[0] : { port: given[0], host: typeof given[1] === "string" && given[1] };
  const host = options?.host || "localhost";
  const port = Number(options?.port);
  if (!port || options.path || exempt.has(host) || exempt.has(`${host}:${port}`)) return connect.apply(this, args);

  // A lookup that never answers leaves the socket connecting, so the caller can use it as usual until we know where to.
  const listener = given.find((argument) => typeof argument === "function");
  connect.call(this, { ...options, host: "pending.invalid", lookup() {} }, listener);
  route((isIP(host) && options.servername) || host, port) // a client may have resolved the name itself
    .then((change) => this.connecting && connect.call(this, { ...options, host, ...change }))
    .catch((error) => this.destroy(error));
  return this;
}

if (token) Socket.prototype.connect = connectByRoute;
