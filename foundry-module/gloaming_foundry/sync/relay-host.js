/** The host side of the relay: the lease holder broadcasts the public view, and forwards other clients' commands. */

/** @import { User } from "../client/foundry-types.js" */
/** @import { FoundryRequest } from "../client/local-types.js" */
/** @import { Snapshot, Update } from "../client/types.js" */
/** @import { TabState } from "./types.js" */
import { createErrorResponse } from "../client/connection.js";
import { listOwnedRecords } from "../foundry/actor-records.js";
import { getModuleText, showNotification } from "../foundry/i18n.js";
import { emitMessage, getCurrentUser, onMessage, TAB_ID } from "../foundry/users.js";

/** A frame over the daemon's size limit would close this tab's connection, on which every relay client depends. */
const MAX_RELAYED_LENGTH = 64 * 1024;

/** Return `user` with the UUIDs of the actors that they own, which the daemon needs to authorize their commands. */
export function addOwnership(/** @type {User} */ user) {
  return { ...user, owns: user.gm ? [] : listOwnedRecords(user.id).map(({ uuid }) => uuid) };
}

/** Serves the relay clients from a paired tab. */
export class RelayHost {
  /** @type {Set<string>} The users with a snapshot request in flight, which serves all of their hellos. */
  #pendingSnapshotUserIds = new Set();
  #controller;

  constructor(/** @type {TabState} */ controller) {
    this.#controller = controller;
  }

  /** Listen for relay messages, and announce when this tab closes. */
  start() {
    onMessage((message, sender) => {
      if (message.kind === "hello") this.#handleHello(sender);
      else if (message.kind === "ask" && this.#controller.syncStatus?.lease) this.#forwardRequest(message, sender);
    });
    addEventListener("pagehide", () => this.announceUnavailable("tab"));
  }

  /**
   * Send `view` to `userId`, or by default to all other clients.
   * @param {Snapshot | Update} view The public audience's view.
   * @param {string} [userId]
   */
  broadcastView(view, userId) {
    emitMessage({ kind: "view", tab: TAB_ID, view, daemonTime: this.#controller.connection?.estimateTime() }, userId);
  }

  /**
   * Tell `userId`, or by default all other clients, that this tab cannot relay. `lost` is the cause.
   * @param {"daemon" | "pairing" | "tab"} lost
   * @param {string} [userId]
   */
  announceUnavailable(lost, userId) {
    emitMessage({ kind: "away", tab: TAB_ID, lost }, userId);
  }

  /** Show `userId` the `reason` why their edit was reverted. */
  notifyUser(/** @type {string} */ userId, /** @type {string} */ reason) {
    if (userId === getCurrentUser().id) showNotification(reason);
    else emitMessage({ kind: "notice", text: reason }, userId);
  }

  async #handleHello(/** @type {User} */ sender) {
    const controller = this.#controller;
    if (controller.syncStatus?.lease) {
      if (this.#pendingSnapshotUserIds.has(sender.id)) return;
      this.#pendingSnapshotUserIds.add(sender.id);
      const response = await controller.requestFrame({ type: "show-table" });
      this.#pendingSnapshotUserIds.delete(sender.id);
      if (response.type === "done" && controller.syncStatus?.lease) {
        this.broadcastView(/** @type {Snapshot} */ (response.value), sender.id);
      }
    } else if (controller.hasDirectConnection) {
      // The sender may be looking for a host because the lease holder has stalled.
      controller.requestFrame({ type: "inspect", probe: true });
    } else if (controller.connection?.status.state === "lost") {
      this.announceUnavailable("daemon", sender.id);
    } else if (controller.connection?.status.state === "refused") {
      this.announceUnavailable("pairing", sender.id);
    }
  }

  /**
   * Forward a request to the daemon. Only these fields are copied, and the user is the `sender` that Foundry
   * identified.
   */
  async #forwardRequest(
    /** @type {any} */ { id, order: envelope, line, selected, expires_at },
    /** @type {User} */ sender,
  ) {
    if (typeof id !== "string" || !id || id.length > 100 || !id.isWellFormed()) return;
    // The prefix prevents collisions with the request ids of other users and of this tab.
    /** @type {FoundryRequest} */
    const frame = {
      type: "ask",
      id: `${sender.id} ${id}`,
      order: envelope,
      line,
      selected,
      expires_at,
      user: addOwnership(sender),
    };
    const isWithinLimit = JSON.stringify([envelope, line, selected, expires_at]).length <= MAX_RELAYED_LENGTH;
    const response = isWithinLimit
      ? await this.#controller.requestFrame(frame)
      : createErrorResponse("limit", getModuleText("Views.Status.TooBig"));
    emitMessage({ kind: "answer", answer: { ...response, id } }, sender.id);
  }
}
