/** Makes Foundry's documents match the desired state that the daemon sends to the lease holder. */

/** @import { ChatCard, Sync } from "../client/foundry-types.js" */
/** @import { ActorTarget } from "../foundry/actor-types.js" */
/** @import { TabState } from "./types.js" */
import {
  FLAG_PATH,
  findActorRecord,
  listActorRecords,
  loadActor,
  readOwnFlag,
  readStoredValue,
  readStoredValues,
} from "../foundry/actor-records.js";
import { buildActorChanges, createActors, updateActors } from "../foundry/actor-updates.js";
import { writeMessages } from "../foundry/chat.js";
import { getModuleText, showNotification } from "../foundry/i18n.js";
import { startMacro } from "../foundry/macros.js";
import { buildBaseCorrection, writeSettingsBase } from "../foundry/merge-base.js";
import { readSetting, writeSetting } from "../foundry/settings.js";
import {
  buildStatusChanges,
  clearPendingAdditions,
  mayNeedStatusChanges,
  registerStatuses,
  writeStatuses,
} from "../foundry/statuses.js";
import { readClock, writeClock } from "../foundry/time.js";
import { WriteLoopGuard } from "./write-loop-guard.js";

/** Identifies the world's settings wherever an actor's UUID is expected. */
export const SETTINGS_KEY = "";

/** Writes actors, chat messages, settings and the clock. It compares by content, and skips unneeded writes. */
export class Reconciler {
  /** @type {Sync | null} Null while this tab must not write. */
  #latestSync = null;
  /** @type {Map<string, ActorTarget>} */
  #targets = new Map();
  /** @type {Set<string>} The actors to compare in the next pass. */
  #dirtyUuids = new Set();
  /** @type {string[]} The actors with an edit that awaits the daemon's response, once per edit. */
  #suspendedUuids = [];
  /** @type {Map<string, ChatCard>} */
  #pendingMessages = new Map();
  /** @type {Map<string, string>} Why an actor or a setting is out of sync. */
  #problems = new Map();
  /** @type {number | null} A world time that has yet to be set. */
  #pendingTime = null;
  /** @type {Set<string>} The actors whose flag, and so whose merge base, Foundry did not store. */
  #unwrittenUuids = new Set();
  /** @type {number[]} When each unacknowledged sync expires on the daemon's clock, oldest first. */
  #expiryTimes = [];
  /** @type {Map<string, string>} By id, why this tab refused each run of a macro, or "" if it started it. */
  #macroResults = new Map();
  #loopGuard = new WriteLoopGuard();
  #isRunning = false;
  #isPassNeeded = false;
  /** Stops waiting for the writes of the current pass. */
  #abortPass = () => {};
  #controller;

  constructor(/** @type {TabState} */ controller) {
    this.#controller = controller;
  }

  /** The label of each status that follows a condition, by id. */
  get conditions() {
    return this.#latestSync?.conditions ?? {};
  }

  /** True while a world time from the daemon has not been written yet. */
  get isSettingClock() {
    return this.#pendingTime !== null;
  }

  /** Reset the lease, and write nothing until the first sync after the new world snapshot. */
  startLease() {
    this.pauseWrites();
    this.#expiryTimes = [];
  }

  /** Write `sync` to Foundry and acknowledge it. Return false, and write nothing, if the lease has expired. */
  applySync(/** @type {Sync} */ sync) {
    this.#expiryTimes.push(sync.expires_at);
    if (!this.#checkLease()) return false;
    if (sync.view.type === "snapshot") {
      this.#targets.clear();
      this.#problems.clear();
      this.#unwrittenUuids.clear();
      // An unlinked actor may still have a flag from before a restore.
      this.#dirtyUuids = new Set(listActorRecords().map(({ uuid }) => uuid));
    }
    for (const target of sync.actors) {
      this.#targets.set(target.uuid, target);
      this.#dirtyUuids.add(target.uuid);
    }
    for (const message of sync.messages) {
      this.#pendingMessages.set(message.id, {
        ...message,
        post: message.post || this.#pendingMessages.get(message.id)?.post,
      });
    }
    registerStatuses(sync.conditions);
    this.#pendingTime = sync.time ?? this.#pendingTime;
    this.#latestSync = sync;
    this.#runPasses();
    return true;
  }

  /** Discard the pending messages and time, and write nothing until the next sync. */
  pauseWrites() {
    this.#latestSync = this.#pendingTime = null;
    this.#pendingMessages.clear();
  }

  /** Pause, and stop waiting for in-flight writes, to which Foundry never responds after a disconnection. */
  abortWrites() {
    this.pauseWrites();
    clearPendingAdditions();
    this.#abortPass();
  }

  /** Suspend writes to the actor `uuid`. Return the function that resumes them and reconciles the actor. */
  suspendWrites(/** @type {string} */ uuid) {
    this.#suspendedUuids.push(uuid);
    return () => {
      this.#suspendedUuids.splice(this.#suspendedUuids.indexOf(uuid), 1);
      this.#dirtyUuids.add(uuid);
      this.#runPasses();
    };
  }

  /** Make the next write to the actor `uuid` restore its character's name. */
  restoreName(/** @type {string} */ uuid) {
    const target = this.#targets.get(uuid);
    if (target) this.#targets.set(uuid, { ...target, forcesName: true });
  }

  /** Pause and return false if the lease has expired. A resumed tab must not overwrite the next holder's writes. */
  #checkLease() {
    const hasExpired = (this.#controller.connection?.estimateTime() ?? 0) > this.#expiryTimes[0];
    if (hasExpired) this.pauseWrites();
    return !hasExpired;
  }

  /** Run passes until none is needed. They are sequential, since each compares against the previous one's writes. */
  async #runPasses() {
    this.#isPassNeeded = true;
    if (this.#isRunning) return;
    this.#isRunning = true;
    try {
      // Yield, so that the remaining hooks of a batch run first and share this pass.
      await null;
      while (this.#isPassNeeded && this.#checkLease() && this.#latestSync) {
        const [sync, expiryTimes, skippedUuids] = [this.#latestSync, this.#expiryTimes, [...this.#suspendedUuids]];
        const syncCount = expiryTimes.length;
        this.#isPassNeeded = false;
        const messages = [...this.#pendingMessages.values()];
        this.#pendingMessages.clear();
        const writes = [
          this.#writeActors(),
          writeMessages(messages),
          this.#writeSettings(sync),
          this.#writeClock(sync),
        ];
        await new Promise((resolve, reject) => {
          this.#abortPass = () => resolve(null);
          Promise.all(writes).then(resolve, reject);
        });
        // A pass that began before the latest world snapshot acknowledges no sync that followed it.
        if (expiryTimes !== this.#expiryTimes || !this.#checkLease() || !this.#latestSync) continue;
        expiryTimes.splice(0, syncCount);
        const [problems, unwritten] = [
          Object.fromEntries(this.#problems),
          [...skippedUuids, ...this.#suspendedUuids, ...this.#unwrittenUuids],
        ];
        const macros = this.#startMacros(sync);
        this.#controller.connection?.sendFrame({ type: "synced", entry: sync.view.entry, problems, unwritten, macros });
      }
    } finally {
      this.#isRunning = false;
    }
  }

  /** Start each macro of `sync` that this tab has not yet handled, and return the results of all of them by id. */
  #startMacros(/** @type {Sync} */ { macros }) {
    const results = macros.map(({ id, name }) => {
      const previousProblem = this.#macroResults.get(id);
      const problem = previousProblem ?? startMacro(name);
      if (problem && !previousProblem) showNotification(problem);
      this.#macroResults.set(id, problem);
      return [id, problem];
    });
    return Object.fromEntries(results);
  }

  async #writeActors() {
    const dirtyUuids = this.#dirtyUuids.difference(new Set(this.#suspendedUuids));
    this.#dirtyUuids = this.#dirtyUuids.difference(dirtyUuids);
    await this.#writeActorBatch([...dirtyUuids].filter((uuid) => uuid.startsWith("Actor.")));
    // A token's actor inherits from its base actor, so it is compared once that has been written.
    const hasDirtyBase = (/** @type {string} */ uuid) => dirtyUuids.has(uuid.slice(uuid.lastIndexOf("Actor.")));
    const tokenUuids = new Set([...dirtyUuids, ...this.#targets.keys().filter(hasDirtyBase)]).difference(
      new Set(this.#suspendedUuids),
    );
    await this.#writeActorBatch([...tokenUuids].filter((uuid) => uuid.startsWith("Scene.")));
  }

  async #writeActorBatch(/** @type {string[]} */ uuids) {
    const targets = uuids.map((uuid) => this.#targets.get(uuid) ?? { uuid });
    const missingTargets = targets.filter(({ uuid, create }) => create && !findActorRecord(uuid));
    if (missingTargets.length) await createActors(missingTargets.map(({ create }) => create));
    if (!this.#checkLease()) return;
    const plans = targets.flatMap((target) => {
      const plan = !this.#suspendedUuids.includes(target.uuid) && this.#planActorWrite(target);
      return plan && this.#loopGuard.recordAttempt(target.uuid, target) ? { ...plan, target } : [];
    });
    const plansWithChanges = plans.flatMap(({ changes, ...plan }) => (changes ? { ...plan, changes } : []));
    await Promise.all([
      ...plans.map(({ record, icons }) => icons && writeStatuses(loadActor(record), icons)),
      updateActors(
        plansWithChanges.map(({ record, changes }) => [record, changes]),
        this.#latestSync?.bars,
      ),
    ]);
    await this.#correctBases(plansWithChanges.map((plan) => plan.target));
    for (const target of targets) {
      if (!this.#suspendedUuids.includes(target.uuid)) this.#setProblem(target.uuid, this.#findWriteProblem(target));
      if (isFlagStored(target)) this.#unwrittenUuids.delete(target.uuid);
      else this.#unwrittenUuids.add(target.uuid);
      if (!target.flag && this.#targets.get(target.uuid) === target) this.#targets.delete(target.uuid);
    }
  }

  /** Correct the merge base of each of `writtenTargets` where the system stored another value than was written. */
  #correctBases(/** @type {ActorTarget[]} */ writtenTargets) {
    return updateActors(
      writtenTargets.flatMap((target) => {
        const record =
          !this.#suspendedUuids.includes(target.uuid) && isFlagStored(target) && findActorRecord(target.uuid);
        const correction = record && buildBaseCorrection(record, target.values ?? {});
        return correction ? [[record, correction]] : [];
      }),
    );
  }

  /** Return the data and status changes that the actor of `target` needs, or null if it needs none. */
  #planActorWrite(/** @type {ActorTarget} */ target) {
    const record = findActorRecord(target.uuid);
    if (!record) return null;
    const changes = buildActorChanges(record, target);
    // An actor that is no longer linked loses only the icons that its last flag lists.
    const hasIcons = (target.flag || readOwnFlag(record)) && mayNeedStatusChanges(record, target);
    const icons = hasIcons ? buildStatusChanges(loadActor(record), target, target.flag ? this.conditions : {}) : null;
    return changes || icons ? { record, changes, icons } : null;
  }

  /**
   * Return why the actor does not match `target`, or "". It is read back, since a system may silently clamp or veto a
   * write.
   */
  #findWriteProblem(/** @type {ActorTarget} */ target) {
    const record = findActorRecord(target.uuid);
    if (!record) return target.create ? getModuleText("Problem.NotCreated") : "";
    const values = target.values ?? {};
    const stored = readStoredValues(record, Object.keys(values));
    // An actor type may lack a pool that it does not use, as an adversary lacks Hope.
    const requiredPaths = Object.keys(values).filter((path) => values[path] || stored[path] !== undefined);
    const mismatches = requiredPaths.map((path) => describeMismatch(path, values[path], stored[path]));
    return mismatches.find(Boolean) ?? (this.#planActorWrite(target) ? getModuleText("Problem.NotStored") : "");
  }

  async #writeSettings(/** @type {Sync} */ { settings }) {
    if (this.#suspendedUuids.includes(SETTINGS_KEY)) return;
    const existingSettings = Object.entries(settings).filter(([id]) => readSetting(id) !== undefined);
    const changedSettings = existingSettings.filter(
      ([id, value]) => describeMismatch(id, value, readSetting(id)) && this.#loopGuard.recordAttempt(id, value),
    );
    const readValues = () => Object.fromEntries(existingSettings.map(([id]) => [id, readSetting(id)]));
    // The values and their merge base are sent together, so that closing the tab cannot separate them.
    await Promise.allSettled([
      ...changedSettings.map(([id, value]) => writeSetting(id, value)),
      writeSettingsBase({ ...readValues(), ...Object.fromEntries(changedSettings) }),
    ]);
    if (changedSettings.length && !this.#suspendedUuids.includes(SETTINGS_KEY)) {
      await Promise.allSettled([writeSettingsBase(readValues())]);
    }
    for (const [id, value] of Object.entries(settings)) {
      this.#setProblem(id, describeMismatch(id, value, readSetting(id)));
    }
  }

  async #writeClock(/** @type {Sync} */ { mark: lastSyncedTime }) {
    const time = this.#pendingTime;
    await Promise.allSettled([writeClock(time, lastSyncedTime)]);
    if (time === null || time !== this.#pendingTime) return;
    this.#pendingTime = null;
    // Sunrise and sunset may differ on the new day.
    this.#controller.connection?.sendFrame(readClock());
  }

  #setProblem(/** @type {string} */ key, /** @type {string} */ problem) {
    if (problem) this.#problems.set(key, problem);
    else this.#problems.delete(key);
  }
}

/**
 * Return a message if the value `stored` at `path` is missing or differs from `value`, or else "".
 * @param {string} path
 * @param {number} value
 * @param {unknown} stored
 */
function describeMismatch(path, value, stored) {
  if (stored === undefined) return getModuleText("Problem.NoPath", { path });
  return `${stored}` === `${value}`
    ? ""
    : getModuleText("Problem.Differs", { path, stored: JSON.stringify(stored), value: `${value}` });
}

/** Return whether the actor of `target` holds its flag, or has no flag to hold. */
function isFlagStored(/** @type {ActorTarget} */ { uuid, flag }) {
  const record = findActorRecord(uuid);
  return !record || !flag || readStoredValue(record, FLAG_PATH) === flag;
}
