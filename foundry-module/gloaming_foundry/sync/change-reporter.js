/** Reports changes in Foundry to the daemon, which decides their consequences. */

/** @import { ActorEdit, WorldSnapshotRequest } from "../client/foundry-types.js" */
/** @import { Reconciler } from "./reconciler.js" */
/** @import { RelayHost } from "./relay-host.js" */
/** @import { TabState } from "./types.js" */
import { listActorRecords } from "../foundry/actor-records.js";
import { onActorListChanged, onActorRenamed, onActorUpdated, readActorValues } from "../foundry/actors.js";
import { describeActor, readSettingsBase } from "../foundry/merge-base.js";
import { onSettingEdited, readSetting, readSettingDefault } from "../foundry/settings.js";
import { hasStatus, onEffectsEdited } from "../foundry/statuses.js";
import { onClockChanged, readClock } from "../foundry/time.js";
import { getUser, TAB_ID } from "../foundry/users.js";
import { SETTINGS_KEY } from "./reconciler.js";
import { addOwnership } from "./relay-host.js";

const LEASE_LOST_CODES = ["no-lease", "offline", "unanswered"];

/** Sends world snapshots, actor deltas and user edits while this tab holds the lease. */
export class ChangeReporter {
  /** @type {WorldSnapshotRequest | null} The mirrored paths and settings, while this tab holds the lease. */
  #snapshotRequest = null;
  /** @type {Map<string, string>} The name of each actor that has been reported to the daemon. */
  #namesByUuid = new Map();
  #controller;
  #reconciler;
  #relayHost;

  /**
   * @param {TabState} controller
   * @param {Reconciler} reconciler
   * @param {RelayHost} relayHost
   */
  constructor(controller, reconciler, relayHost) {
    this.#controller = controller;
    this.#reconciler = reconciler;
    this.#relayHost = relayHost;
  }

  /** Register the hooks that detect changes. They report nothing until `sendWorldSnapshot` is called. */
  start() {
    onActorListChanged((userId) => this.#snapshotRequest && this.#reportActorDelta(userId));
    onClockChanged(
      () =>
        this.#snapshotRequest &&
        !this.#reconciler.isSettingClock &&
        this.#controller.connection?.sendFrame(readClock()),
    );
    onActorUpdated((actor, hasChanged, userId, tabId) => {
      if (!this.#snapshotRequest || tabId === TAB_ID) return;
      const paths = tabId ? [] : this.#snapshotRequest.paths.filter(hasChanged);
      this.#reportEdit(actor.uuid, userId, paths.length ? { values: readActorValues(actor, paths) } : null);
    });
    onActorRenamed((uuid, name, userId) => this.#snapshotRequest && this.#reportEdit(uuid, userId, { name }));
    onEffectsEdited((actor, icon, userId) => {
      if (!this.#snapshotRequest) return;
      const isManagedStatus = Object.hasOwn(this.#reconciler.conditions, icon);
      this.#reportEdit(actor.uuid, userId, isManagedStatus ? { icons: { [icon]: hasStatus(actor, icon) } } : null);
    });
    onSettingEdited((id, userId) => {
      if (this.#snapshotRequest?.settings.includes(id)) {
        this.#reportEdit(SETTINGS_KEY, userId, { values: { [id]: readSetting(id) } });
      }
    });
  }

  /** Send the actors, settings and clock that `request` asks for, and report their changes from now on. */
  sendWorldSnapshot(/** @type {WorldSnapshotRequest} */ request) {
    this.#snapshotRequest = request;
    this.#reconciler.startLease();
    const documents = listActorRecords().map((record) => describeActor(record, request.paths));
    this.#namesByUuid = new Map(documents.map(({ uuid, name }) => [uuid, name]));
    const settings = Object.fromEntries(request.settings.map((id) => [id, readSetting(id)]));
    const defaults = Object.fromEntries(request.settings.map((id) => [id, readSettingDefault(id)]));
    const written = readSettingsBase();
    this.#controller.connection?.sendFrame({
      type: "census",
      documents,
      settings,
      defaults,
      written,
      clock: readClock(),
    });
  }

  /** Stop reporting changes, and pause the reconciler. */
  stop() {
    this.#snapshotRequest = null;
    this.#reconciler.pauseWrites();
  }

  #reportActorDelta(/** @type {string} */ userId) {
    const [previousNames, records] = [this.#namesByUuid, listActorRecords()];
    this.#namesByUuid = new Map(records.map(({ uuid, name }) => [uuid, name]));
    const documents = records
      .filter(({ uuid, name }) => previousNames.get(uuid) !== name)
      .map((record) => describeActor(record, this.#snapshotRequest?.paths ?? []));
    const removedUuids = [...previousNames.keys()].filter((uuid) => !this.#namesByUuid.has(uuid));
    if (documents.length || removedUuids.length) {
      this.#controller.connection?.sendFrame({ type: "report", user: getUser(userId), documents, gone: removedUuids });
    }
  }

  /**
   * Send the `edit` that `userId` made to the actor `uuid`, and reconcile that actor after the response.
   * @param {string} uuid
   * @param {string} userId
   * @param {Pick<ActorEdit, "values" | "icons" | "name"> | null} edit Null for a change that is only reconciled.
   */
  async #reportEdit(uuid, userId, edit) {
    const resumeWrites = this.#reconciler.suspendWrites(uuid);
    if (edit) {
      const response = await this.#controller.requestFrame({
        ...edit,
        type: "edit",
        uuid,
        user: addOwnership(getUser(userId)),
      });
      if (response.type === "refused" && edit.name) this.#reconciler.restoreName(uuid);
      // If the lease has passed to another tab, that tab's world snapshot includes the edit.
      if (response.type === "refused" && !LEASE_LOST_CODES.includes(response.code)) {
        this.#relayHost.notifyUser(userId, response.message);
      }
    }
    resumeWrites();
  }
}
