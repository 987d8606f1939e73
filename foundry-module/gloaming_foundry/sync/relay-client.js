/** The client side of the relay, which reaches the daemon through the GM's tab that holds the lease. */

/** @import { User } from "../client/foundry-types.js" */
/** @import { DaemonResponse } from "../client/local-types.js" */
/** @import { CommandRequest, TabState } from "./types.js" */
import { createErrorResponse, createUniqueId } from "../client/connection.js";
import { getModuleText, showNotification } from "../foundry/i18n.js";
import { emitMessage, onMessage, onServerConnectionChanged, onUserDisconnected } from "../foundry/users.js";

const TIMEOUT_MS = 10_000;
/** A request expires before its timeout, so one that is reported as unanswered can no longer apply. */
const EXPIRY_MS = 8000;

/** Sends this tab's commands to the relay host, and applies the views that it broadcasts. */
export class RelayClient {
  /** @type {{tab: string, userId: string, lost: string} | null} The paired tab that sent the last message. */
  #host = null;
  /** The daemon's clock minus this browser's, in seconds. A late view lowers it, which only shortens an expiry. */
  #clockOffset = 0;
  /** @type {Map<string, {message: object, resolve: (response: DaemonResponse) => void}>} */
  #pendingRequests = new Map();
  #controller;

  constructor(/** @type {TabState} */ controller) {
    this.#controller = controller;
  }

  /** True if a host is known and is connected to the daemon. */
  get isOpen() {
    return this.#host?.lost === "";
  }

  /** What the host has lost if it cannot relay, "daemon" or "pairing", or else "". */
  get hostFailure() {
    return this.#host?.lost ?? "";
  }

  /** Listen for relay messages, and discover the host. */
  start() {
    onMessage((message, sender) => sender.gm && this.#handleMessage(message, sender));
    onUserDisconnected((userId) => userId === this.#host?.userId && this.discoverHost());
    onServerConnectionChanged(() => this.discoverHost());
    this.discoverHost();
  }

  /** Clear the host, and ask the current one to identify itself with a snapshot. */
  discoverHost() {
    this.#host = null;
    emitMessage({ kind: "hello" });
    this.#controller.store.notifyListeners();
  }

  /**
   * Send `request` through the host, and return its response, or the error `unanswered` after TIMEOUT_MS.
   * @returns {Promise<DaemonResponse>}
   */
  sendRequest(/** @type {CommandRequest} */ request) {
    const id = createUniqueId();
    /** @type {PromiseWithResolvers<DaemonResponse>} */
    const { promise, resolve } = Promise.withResolvers();
    const message = { ...request, kind: "ask", id, expires_at: (Date.now() + EXPIRY_MS) / 1000 + this.#clockOffset };
    this.#pendingRequests.set(id, { message, resolve });
    emitMessage(message, this.#host?.userId);
    const timer = setTimeout(() => {
      resolve(createErrorResponse("unanswered", getModuleText("Offline.Unanswered"), id));
      this.discoverHost();
    }, TIMEOUT_MS);
    return promise.finally(() => {
      clearTimeout(timer);
      this.#pendingRequests.delete(id);
    });
  }

  #handleMessage(/** @type {any} */ message, /** @type {User} */ sender) {
    const { kind, tab: tabId, view } = message;
    const isCurrentHost = tabId === this.#host?.tab;
    if (kind === "answer") this.#resolveRequest(message.answer);
    else if (kind === "notice") showNotification(message.text);
    else if (kind === "view" && view.type === "snapshot") this.#setHost(tabId, sender);
    else if (kind === "away" && message.lost === "tab" && isCurrentHost) this.discoverHost();
    else if (kind === "away" && message.lost !== "tab" && (isCurrentHost || !this.isOpen)) {
      this.#host = { tab: tabId, userId: sender.id, lost: message.lost };
      this.#controller.store.notifyListeners();
    }
    if (kind !== "view" || !this.isOpen || tabId !== this.#host?.tab) return;
    this.#clockOffset = message.daemonTime - Date.now() / 1000;
    if (!this.#controller.hasDirectConnection) this.#controller.store.applyFrame(view);
  }

  #resolveRequest(/** @type {DaemonResponse} */ response) {
    const request = this.#pendingRequests.get(response.id);
    request?.resolve(response);
    // A fresh view corrects the clock offset, in case that was the cause.
    if (request && response.type === "refused" && response.code === "expired") emitMessage({ kind: "hello" });
  }

  /** Use the tab `tabId` as the host. Pending requests are resent with the same ids, so each is applied once. */
  #setHost(/** @type {string} */ tabId, /** @type {User} */ sender) {
    this.#host = { tab: tabId, userId: sender.id, lost: "" };
    for (const { message } of this.#pendingRequests.values()) emitMessage(message, sender.id);
  }
}
