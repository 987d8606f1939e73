/** The client's copy of the campaign state. */

/** @import { DaemonConnection } from "./connection.js" */
/** @import { Audience, State } from "./local-types.js" */
/** @import { ActorView, EntryView, Expanded, Snapshot, Update } from "./types.js" */

const MAX_LOG_ENTRIES = 200;
/** The daemon's limit on the ids of one `expand` frame. */
const MAX_EXPAND_COUNT = 1000;

/** One audience's view of the campaign. `state` keeps its identity and is updated in place. */
export class Store {
  /** @type {State} */
  state = {
    audience: "table",
    table: null,
    actors: new Map(),
    forms: {},
    log: [],
    entry: 0,
    version: 0,
    logVersion: 0,
    isLogRevised: false,
  };

  /** @type {Set<(frame?: Snapshot | Update) => void>} */
  #listeners = new Set();
  /** @type {DaemonConnection | null} */
  #connection = null;
  /** @type {WeakSet<ActorView>} The outlines whose full views have been requested. */
  #requestedOutlines = new WeakSet();

  /**
   * Subscribe to `audience` on `connection`, now and after every reconnection. Two stores may follow one connection
   * with different audiences.
   * @param {DaemonConnection} connection
   * @param {Audience} [audience] By default, the widest that the token allows.
   * @returns {() => void} Removes the listeners from `connection`.
   */
  followConnection(connection, audience) {
    this.#connection = connection;
    const sendSubscription = () => connection.sendFrame({ type: "subscribe", audience, outlines: true });
    const handleFrame = (/** @type {Snapshot | Update} */ frame) => {
      if (frame.audience === (audience ?? frame.audience)) this.applyFrame(frame);
    };
    const unsubscribeFunctions = [
      connection.on("welcome", sendSubscription),
      connection.on("snapshot", handleFrame),
      connection.on("update", handleFrame),
      connection.on("expanded", (frame) => this.#replaceOutlines(frame)),
      connection.on("status", () => this.notifyListeners()),
    ];
    sendSubscription();
    return () => {
      for (const unsubscribe of unsubscribeFunctions) unsubscribe();
    };
  }

  /** Request the full view of each of `actors` that is only an outline. The listeners are notified when they arrive. */
  expandOutlines(/** @type {ActorView[]} */ actors) {
    const outlines = actors
      .filter((actor) => actor.outline && !this.#requestedOutlines.has(actor))
      .slice(0, MAX_EXPAND_COUNT);
    for (const outline of outlines) this.#requestedOutlines.add(outline);
    if (outlines.length) this.#connection?.sendFrame({ type: "expand", ids: outlines.map(({ id }) => id) });
  }

  #replaceOutlines(/** @type {Expanded} */ frame) {
    // A store of the public view may share the connection. It has no outlines, so it takes none of these.
    const { actors } = this.state;
    for (const actor of frame.actors) if (actors.get(actor.id)?.outline) actors.set(actor.id, actor);
    this.notifyListeners();
  }

  /**
   * Apply the snapshot or update `frame` to `state`, and notify the listeners.
   * @param {Snapshot | Update} frame
   */
  applyFrame(frame) {
    const { state } = this;
    if (frame.type === "snapshot") {
      state.audience = frame.audience;
      state.actors.clear();
      state.forms = frame.forms;
      state.log = [];
    } else {
      for (const id of frame.removed) state.actors.delete(id);
    }
    for (const actor of frame.actors) state.actors.set(actor.id, actor);
    // Only a correction or a merge sends an entry again.
    const revisesLog = frame.type === "update" && frame.log.some(({ number }) => number <= state.entry);
    if (revisesLog || frame.type === "snapshot") {
      state.logVersion++;
      state.isLogRevised = revisesLog;
    }
    // Memoized rows compare the steppers by identity.
    const { steppers } = state.table ?? {};
    const hasSameSteppers = JSON.stringify(steppers) === JSON.stringify(frame.table.steppers);
    state.table = hasSameSteppers ? { ...frame.table, steppers } : frame.table;
    state.version++;
    state.entry = frame.entry;
    state.log = mergeLogs(state.log, frame.log).slice(-MAX_LOG_ENTRIES);
    this.notifyListeners(frame);
  }

  /**
   * Call `listener` after each change.
   * @param {(frame?: Snapshot | Update) => void} listener It receives no frame if `state` did not change.
   * @returns {() => void} Removes the listener.
   */
  addListener(listener) {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /**
   * Call each listener with `frame`. Omit `frame` when something else that views depend on has changed.
   * @param {Snapshot | Update} [frame]
   */
  notifyListeners(frame) {
    for (const listener of [...this.#listeners]) listener(frame);
  }
}

/**
 * Return the entries of both logs, oldest first. For an entry that is in both, the copy in `newerEntries` is used.
 * @param {EntryView[]} olderEntries
 * @param {EntryView[]} newerEntries
 */
export function mergeLogs(olderEntries, newerEntries) {
  const entries = new Map([...olderEntries, ...newerEntries].map((entry) => [entry.number, entry]));
  return [...entries.values()].sort((a, b) => a.number - b.number);
}
