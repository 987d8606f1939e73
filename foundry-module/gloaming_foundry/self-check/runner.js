/** Runs one compatibility check in the user's world, and deletes what the check created, whatever its result. */

import { getClientInfo, MODULE_ID, onHook } from "../foundry/lifecycle.js";

/** The name of every document that a check creates, so that any left by a closed tab can be found. */
export const DOCUMENT_NAME = "Gloaming self-check";
const STEP_TIMEOUT_MS = 10_000;
const RENDER_TIMEOUT_MS = 2000;

/** Foundry did not behave as expected. The message is a key under GLOAMING.SelfCheck.Why. */
export class CheckFailedError extends Error {}

/** The check cannot run in this world at this time. The message is a key under GLOAMING.SelfCheck.Why. */
export class CheckSkippedError extends Error {}

/**
 * Throw a CheckFailedError with `reasonKey` unless `condition` is truthy.
 * @param {unknown} condition
 * @param {string} reasonKey
 * @returns {asserts condition}
 */
export function assertCheck(condition, reasonKey) {
  if (!condition) throw new CheckFailedError(reasonKey);
}

/**
 * Run `step`, and reject after STEP_TIMEOUT_MS, so that a write with no response cannot block the cleanup.
 * @returns {Promise<unknown>}
 */
function runWithTimeout(/** @type {() => unknown} */ step) {
  const { promise, reject } = Promise.withResolvers();
  const timer = setTimeout(() => reject(new CheckFailedError("Timeout")), STEP_TIMEOUT_MS);
  return Promise.race([(async () => step())(), promise]).finally(() => clearTimeout(timer));
}

/** The fixtures and cleanup steps of one check. */
export class SelfCheckRun {
  /** @type {(() => unknown)[]} */
  #cleanupSteps = [];

  /**
   * Run `check` and then its cleanup steps. The result's `error` is null if the check passed.
   * @returns {Promise<{error: unknown, isCleanedUp: boolean}>}
   */
  static async runCheck(/** @type {(run: SelfCheckRun) => unknown} */ check) {
    const run = new SelfCheckRun();
    const result = { error: /** @type {unknown} */ (null), isCleanedUp: true };
    try {
      await runWithTimeout(() => check(run));
    } catch (error) {
      result.error = error ?? new Error();
    }
    for (const step of run.#cleanupSteps.toReversed()) {
      const [{ status }] = await Promise.allSettled([runWithTimeout(step)]);
      result.isCleanedUp &&= status === "fulfilled";
    }
    return result;
  }

  /** Run `step` when the check ends. Steps run in reverse order of registration. */
  addCleanup(/** @type {() => unknown} */ step) {
    this.#cleanupSteps.push(step);
  }

  /**
   * Record the calls of `hook` until the check ends, and pass each to `listener`.
   * @param {string} hook
   * @param {(...args: any[]) => void} [listener]
   * @returns {any[][]} The arguments of each call, appended as it occurs.
   */
  recordHookCalls(hook, listener) {
    /** @type {any[][]} */
    const calls = [];
    const id = onHook(hook, (...args) => {
      calls.push(args);
      listener?.(...args);
    });
    this.addCleanup(() => Hooks.off(/** @type {any} */ (hook), id));
    return calls;
  }

  /**
   * Create a temporary document from `data` with a preassigned id, as the module creates its actors and cards.
   * @param {"Actor" | "Scene" | "ChatMessage"} documentName
   * @param {object} data
   * @returns {Promise<any>}
   */
  async createDocument(documentName, data) {
    const _id = foundry.utils.randomID();
    /** @type {any} */
    const collection = { Actor: game.actors, Scene: game.scenes, ChatMessage: game.messages }[documentName];
    /** @type {any} */
    let created;
    // `create` can throw after the document is stored, so the cleanup does not rely on its result.
    this.addCleanup(async () => {
      const id = created?.id ?? _id;
      await collection.get(id)?.delete();
      if (collection.has(id)) throw new Error("The deletion was vetoed.");
    });
    const source = { ...(documentName !== "ChatMessage" && { name: DOCUMENT_NAME }), ...data, _id };
    created = await /** @type {any} */ (CONFIG[documentName].documentClass).create(source, { keepId: true });
    assertCheck(created, "NotStored");
    assertCheck(created.id === _id, "OtherId");
    return created;
  }

  /** Create a temporary actor from `data`, of the type `character` if the system has it. */
  createActor(data = {}) {
    const types = /** @type {string[]} */ (getClientInfo().actor_types);
    return this.createDocument("Actor", {
      type: types.includes("character") ? "character" : (types[0] ?? "base"),
      ...data,
    });
  }

  /**
   * Create an inactive scene with a token of `actor`, unlinked unless `data` says otherwise. Return the token.
   * @param {Actor} actor
   * @param {object} [data]
   * @returns {Promise<any>}
   */
  async createToken(actor, data = {}) {
    const scene = await this.createDocument("Scene", { active: false });
    const source = { name: DOCUMENT_NAME, actorId: actor.id, actorLink: false, ...data };
    const [token] = await scene.createEmbeddedDocuments("Token", [source]);
    return token;
  }

  /**
   * Poll `findValue` until its result is truthy or RENDER_TIMEOUT_MS has passed, and return its last result.
   * @template T
   * @param {() => T | undefined} findValue
   */
  async waitUntil(findValue) {
    const deadline = performance.now() + RENDER_TIMEOUT_MS;
    while (!findValue() && performance.now() < deadline) await new Promise((resolve) => setTimeout(resolve, 20));
    return findValue();
  }
}

/** Return the software versions, without the names of the world, its users or its server. */
export function getVersions() {
  return {
    module: game.modules.get(MODULE_ID)?.version ?? "",
    foundry: game.version,
    system: `${game.system.id} ${game.system.version}`,
    browser: navigator.userAgent,
  };
}

/** Return the host and the document names of this world, which an error from another module might contain. */
export function listPrivateStrings() {
  const documents = [...game.actors, ...game.users, ...game.scenes];
  return [location.host, ...documents.map(({ name }) => name).filter((name) => name !== DOCUMENT_NAME)];
}
