import { callAndReportErrors } from "./hooks.mjs";
import { assertKnownKeys, createStrictProxy, throwUnmodelled } from "./strict.mjs";
import { reviveOperators } from "./utils.mjs";

const pending = new Map();
let listeners = [];
let lastId = 0;
let connection;

/**
 * Open the world's socket. Resolves with the world's data and `releaseBufferedFrames`, which starts passing frames to
 * `handlers`, beginning with those received since.
 */
export function connectToWorld(handlers) {
  const query = new URLSearchParams(location.search);
  connection = new WebSocket(`ws://${location.host}/socket/${query.get("world")}/${query.get("user")}`);
  const { promise, resolve, reject } = Promise.withResolvers();
  let bufferedFrames = [];
  const dispatchFrame = (frame) => ({ ...handlers, emit: dispatchEmit })[frame.type](frame);
  const releaseBufferedFrames = () => {
    for (const frame of bufferedFrames) dispatchFrame(frame);
    bufferedFrames = null;
  };
  connection.onerror = () => reject(new Error("The world's socket did not open."));
  connection.onmessage = ({ data }) => {
    const frame = JSON.parse(data, reviveOperators);
    if (frame.type === "welcome") resolve({ ...frame, releaseBufferedFrames });
    else if (frame.type === "answer") handleResponse(frame);
    else if (bufferedFrames) bufferedFrames.push(frame);
    else dispatchFrame(frame);
  };
  return promise;
}

/** Send `frame` with a new id. Resolves with the server's result, or rejects with its error. */
export function sendRequest(frame) {
  const resolvers = Promise.withResolvers();
  pending.set(++lastId, resolvers);
  connection.send(JSON.stringify({ ...frame, id: lastId }));
  return resolvers.promise;
}

function handleResponse({ id, result, error }) {
  if (error) pending.get(id)?.reject(new Error(error));
  else pending.get(id)?.resolve(result);
  pending.delete(id);
}

function dispatchEmit({ event, payload, userId }) {
  for (const listener of listeners) if (listener.event === event) callAndReportErrors(listener.fn, payload, userId);
}

function validateEventName(event) {
  if (!event.startsWith("module.")) throwUnmodelled(`the socket event ${event}`);
}

/** Socket.IO's own events. */
const TRANSPORT_EVENTS = ["connect", "disconnect"];
/** Simulate the Socket.IO `event`. The WebSocket stays open, but on "disconnect" pending requests never settle. */
export function emitTransportEvent(event) {
  if (event === "disconnect") pending.clear();
  dispatchEmit({ event });
}

export const socket = createStrictProxy("game.socket", {
  get connected() {
    return connection.readyState === WebSocket.OPEN;
  },
  on(event, fn) {
    if (!TRANSPORT_EVENTS.includes(event)) validateEventName(event);
    listeners.push({ event, fn });
  },
  off(event, fn) {
    listeners = listeners.filter((listener) => listener.event !== event || (fn && listener.fn !== fn));
  },
  emit(event, payload = null, options = {}, ...rest) {
    validateEventName(event);
    if (typeof options === "function" || rest.length) throwUnmodelled("acknowledgements of an emit");
    assertKnownKeys("game.socket.emit", options, ["recipients"]);
    connection.send(JSON.stringify({ type: "emit", event, payload, ...options }));
  },
});
