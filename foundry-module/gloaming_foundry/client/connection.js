/** The WebSocket connection to the daemon. */

/** @import { FoundryFrame } from "./foundry-types.js" */
/** @import { Command, CommandOptions, ConnectionStatus, DaemonResponse } from "./local-types.js" */
/** @import { JsonObject, Translate } from "./local-types.js" */
/** @import { Refused, Request, Welcome, WireFrame } from "./types.js" */

export const PROTOCOL_VERSION = 1;

const RETRY_DELAYS_MS = [100, 250, 500, 1000, 2000];
const MESSAGE_TOO_BIG = 1009;
const LOOPBACK_PATTERN = /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/;

/**
 * Return the WebSocket URL for the user-entered `address`. Throws a TypeError if `address` cannot be parsed.
 * @param {string} address `127.0.0.1:7117`, or a full URL, whose choice of TLS is kept.
 * @param {string} [pageProtocol]
 */
export function buildSocketUrl(address, pageProtocol = location.protocol) {
  const trimmedAddress = address.trim();
  if (/^wss?:\/\//i.test(trimmedAddress)) return trimmedAddress;
  if (/^https?:\/\//i.test(trimmedAddress)) return trimmedAddress.replace(/^http/i, "ws");
  // The daemon has no TLS, and browsers let an HTTPS page connect without TLS only to a loopback address.
  const needsTls = pageProtocol === "https:" && !LOOPBACK_PATTERN.test(new URL(`ws://${trimmedAddress}`).hostname);
  return `${needsTls ? "wss" : "ws"}://${trimmedAddress}`;
}

/** Return a random 128-bit id. `crypto.randomUUID` is unavailable on pages served over plain HTTP on a LAN. */
export function createUniqueId() {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("-");
}

/**
 * Return a `refused` frame with `code` and `message` for the request `id`.
 * @returns {Refused}
 */
export function createErrorResponse(/** @type {string} */ code, /** @type {string} */ message, id = "") {
  return { type: "refused", id, code, message };
}

/** A connection to the daemon that reconnects until it is closed or its handshake is rejected. */
export class DaemonConnection {
  /** @type {ConnectionStatus} */
  status = { state: "closed", code: "", text: "" };
  /** @type {Welcome | null} The latest handshake response. It is kept while disconnected. */
  welcome = null;

  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {Map<string, {frame: WireFrame, resolvers: PromiseWithResolvers<DaemonResponse>}>} */
  #pendingRequests = new Map();
  /** @type {Map<string, Set<(frame: any) => void>>} */
  #listeners = new Map();
  #failureCount = 0;
  #retryTimer = 0;
  #settings;

  /**
   * Create a connection with `settings`. It stays closed until `connect` is called.
   * @param {object} settings
   * @param {string} settings.address
   * @param {string} settings.token
   * @param {Translate} settings.translate
   * @param {JsonObject | (() => JsonObject)} [settings.hello] Additional fields for each `hello` frame.
   */
  constructor(settings) {
    this.#settings = settings;
  }

  /** Why no frame can be sent, or "" if the connection is open. */
  get offlineReason() {
    return this.status.state === "open" ? "" : this.status.text;
  }

  /** Start connecting, and return this connection. */
  connect() {
    document.addEventListener("visibilitychange", this.#handleVisibilityChange);
    this.#setStatus("connecting");
    this.#openSocket();
    return this;
  }

  /** Close the socket, stop reconnecting, and resolve each pending request with the error `unanswered`. */
  close() {
    this.#terminateConnection("closed");
  }

  /**
   * Call `listener` with each frame of `type`. "welcome" arrives on every reconnection. The type "status" delivers each
   * new ConnectionStatus.
   * @param {string} type
   * @param {(frame: any) => void} listener
   * @returns {() => void} Removes the listener.
   */
  on(type, listener) {
    const listeners = this.#listeners.get(type) ?? new Set();
    this.#listeners.set(type, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  /**
   * Send `frame` if the connection is open.
   * @param {WireFrame | FoundryFrame} frame
   * @returns {boolean} True if it was sent.
   */
  sendFrame(frame) {
    if (this.offlineReason) return false;
    this.#writeFrame(frame);
    return true;
  }

  /**
   * Send `command` and return its response. Nothing is queued while disconnected. A request that was in flight is
   * resent with the same id after reconnecting, so it is applied once. The promise never rejects.
   * @param {Command} command
   * @param {CommandOptions & JsonObject & {id?: string}} [options] Additional fields for the request.
   * @returns {Promise<DaemonResponse>}
   */
  sendRequest(command, { id = createUniqueId(), ...options } = {}) {
    const pendingRequest = this.#pendingRequests.get(id);
    if (pendingRequest) return pendingRequest.resolvers.promise;
    /** @type {Request} */
    const frame = { type: "request", id, command, ...options };
    if (!this.sendFrame(frame)) return Promise.resolve(createErrorResponse("offline", this.offlineReason, id));
    /** @type {PromiseWithResolvers<DaemonResponse>} */
    const resolvers = Promise.withResolvers();
    this.#pendingRequests.set(id, { frame, resolvers });
    return resolvers.promise;
  }

  #openSocket() {
    this.#closeSocket();
    const { address, token, hello } = this.#settings;
    let socket;
    try {
      socket = new WebSocket(buildSocketUrl(address));
    } catch {
      this.#terminateConnection("refused", createErrorResponse("bad-address", this.#getStatusText("BadAddress")));
      return;
    }
    this.#socket = socket;
    socket.onopen = () =>
      this.#writeFrame({
        ...(typeof hello === "function" ? hello() : hello),
        type: "hello",
        protocol: PROTOCOL_VERSION,
        token,
      });
    socket.onmessage = ({ data }) => this.#handleFrame(JSON.parse(data));
    socket.onclose = ({ code }) => {
      // Resending an oversized request would close the next socket too.
      if (code === MESSAGE_TOO_BIG) this.#failPendingRequests("limit", this.#getStatusText("TooBig"));
      this.#retryTimer = window.setTimeout(
        () => this.#openSocket(),
        RETRY_DELAYS_MS[this.#failureCount++] ?? RETRY_DELAYS_MS.at(-1),
      );
      if (this.status.state !== "lost") this.#setStatus("lost");
    };
  }

  /** @param {any} frame */
  #handleFrame(frame) {
    if (frame.type === "welcome") {
      this.welcome = frame;
      this.#failureCount = 0;
      for (const pendingRequest of this.#pendingRequests.values()) this.#writeFrame(pendingRequest.frame);
      this.#setStatus("open");
    } else if (frame.type === "refused" && this.offlineReason) {
      // A tab that was suspended past the handshake timeout may retry.
      if (frame.code !== "no-hello") this.#terminateConnection("refused", frame);
    } else if (frame.type === "done" || frame.type === "refused") {
      this.#pendingRequests.get(frame.id)?.resolvers.resolve(frame);
      this.#pendingRequests.delete(frame.id);
    }
    this.#emitEvent(frame.type, frame);
  }

  /** Reconnect at once when the tab becomes visible, since browsers throttle a hidden tab's timers to once a minute. */
  #handleVisibilityChange = () => {
    if (this.#socket?.readyState === WebSocket.CLOSED && !document.hidden) this.#openSocket();
  };

  /** @param {WireFrame | FoundryFrame} frame */
  #writeFrame(frame) {
    // A lone surrogate would make the frame undecodable, including its id, so the request would get no response.
    this.#socket?.send(JSON.stringify(frame, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)));
  }

  #closeSocket() {
    clearTimeout(this.#retryTimer);
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.#socket = null;
  }

  /**
   * @param {"closed" | "refused"} state
   * @param {Refused} [error]
   */
  #terminateConnection(state, error) {
    document.removeEventListener("visibilitychange", this.#handleVisibilityChange);
    this.#closeSocket();
    this.#failPendingRequests("unanswered", this.#getStatusText("Unanswered"));
    this.#setStatus(state, error);
  }

  #failPendingRequests(/** @type {string} */ code, /** @type {string} */ message) {
    for (const [id, { resolvers }] of this.#pendingRequests) resolvers.resolve(createErrorResponse(code, message, id));
    this.#pendingRequests.clear();
  }

  /**
   * @param {ConnectionStatus["state"]} state
   * @param {Refused} [error]
   */
  #setStatus(state, error) {
    this.status = { state, code: error?.code ?? "", text: error?.message ?? this.#getStatusText(state) };
    this.#emitEvent("status", this.status);
  }

  #getStatusText(/** @type {string} */ key) {
    return this.#settings.translate(`GLOAMING.Views.Status.${key}`, { address: this.#settings.address });
  }

  #emitEvent(/** @type {string} */ type, /** @type {unknown} */ payload) {
    for (const listener of [...(this.#listeners.get(type) ?? [])]) listener(payload);
  }
}
