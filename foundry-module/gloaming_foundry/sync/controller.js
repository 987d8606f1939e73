/** Coordinates one Foundry tab's synchronization with the daemon. */

/** @import { SyncStatus } from "../client/foundry-types.js" */
/** @import { DaemonResponse, FoundryRequest, HostContext } from "../client/local-types.js" */
/** @import { EntryView } from "../client/types.js" */
/** @import { CommandRequest } from "./types.js" */
import { createErrorResponse } from "../client/connection.js";
import { Store } from "../client/store.js";
import { listOwnedRecords, readOwnFlag } from "../foundry/actor-records.js";
import { listSelectedUuids, onSelectionChanged } from "../foundry/actors.js";
import { getModuleText, showNotification, translateKey } from "../foundry/i18n.js";
import { loadPairing, storePairing } from "../foundry/settings.js";
import { getCurrentUser, onServerConnectionChanged } from "../foundry/users.js";
import { ChangeReporter } from "./change-reporter.js";
import { PairedConnection, parsePairing } from "./paired-connection.js";
import { Reconciler } from "./reconciler.js";
import { RelayClient } from "./relay-client.js";
import { RelayHost } from "./relay-host.js";

/** Holds this tab's view of the campaign, and routes its commands to the daemon, directly or through the relay. */
export class SyncController {
  /** The GM's view on a paired tab, and the public view on any other. */
  store = new Store();
  /** @type {PairedConnection | null} */
  connection = null;
  /** @type {SyncStatus | null} Null unless this tab has a direct connection. */
  syncStatus = null;

  #relayClient = new RelayClient(this);
  #relayHost = new RelayHost(this);
  #reconciler = new Reconciler(this);
  #changeReporter = new ChangeReporter(this, this.#reconciler, this.#relayHost);

  /**
   * Start the relay client. On a GM's tab, also start the relay host and the change reporter, and connect if paired.
   */
  start() {
    this.#relayClient.start();
    if (!getCurrentUser().gm) return;
    this.#relayHost.start();
    this.#changeReporter.start();
    onSelectionChanged(() => this.#sendSelection());
    // A tab that is disconnected from Foundry must release the lease, even though it can still reach the daemon.
    onServerConnectionChanged((isConnected) => {
      if (isConnected) return this.#connectToDaemon();
      this.connection?.close();
      this.#reconciler.abortWrites();
    });
    this.#connectToDaemon();
  }

  /** True if this tab's own connection to the daemon is open. */
  get hasDirectConnection() {
    return this.connection?.offlineReason === "";
  }

  /** Why no command can be sent, with the fix, or "". */
  get offlineReason() {
    if (this.hasDirectConnection || this.#relayClient.isOpen) return "";
    if (this.connection) return this.connection.offlineReason;
    if (this.#relayClient.hostFailure === "daemon") return getModuleText("Offline.NoDaemon");
    if (this.#relayClient.hostFailure === "pairing") return getModuleText("Offline.PairingRefused");
    return getModuleText(getCurrentUser().gm ? "Offline.Unpaired" : "Offline.NoGm");
  }

  /** Store `pairing`, the output of `gloam pair`, and connect with it. "" unpairs this browser. */
  async setPairing(/** @type {string} */ pairing) {
    await storePairing(pairing.trim());
    this.#connectToDaemon();
  }

  /**
   * Return the state, permissions and command channel of this tab's user. Ownership is cached per context.
   * @returns {HostContext}
   */
  createHostContext() {
    const controller = this;
    /** @type {Set<string | undefined> | undefined} */
    let ownedIds;
    return {
      state: this.store.state,
      get isGm() {
        return getCurrentUser().gm;
      },
      get offlineReason() {
        return controller.offlineReason;
      },
      ownsActor(id) {
        ownedIds ??= new Set(listOwnedRecords(getCurrentUser().id).map((record) => readOwnFlag(record)?.id));
        return ownedIds.has(id);
      },
      sendCommand: (command, options) => this.#sendRequest({ order: { ...options, command } }),
      translate: translateKey,
    };
  }

  /** Run `line`, the arguments of a `gloam` command, and return its response. An error is also shown to the user. */
  async runCommandLine(/** @type {string} */ line) {
    const response = await this.#sendRequest({ line: String(line) });
    if (response.type === "refused") showNotification(response.message);
    return response;
  }

  /**
   * Send `frame` on the direct connection, and return its response, or the error `unpaired` if there is none.
   * @param {FoundryRequest} frame
   * @returns {Promise<DaemonResponse>}
   */
  async requestFrame(frame) {
    return this.connection?.requestFrame(frame) ?? createErrorResponse("unpaired", getModuleText("Offline.OnlyPaired"));
  }

  /** Call `listener` with each new entry that is visible to this tab. The entries of a snapshot are not new. */
  onEntry(/** @type {(entry: EntryView) => void} */ listener) {
    let latestEntryNumber = 0;
    this.store.addListener((frame) => {
      for (const entry of frame?.type === "update" ? frame.log : []) {
        if (entry.number > latestEntryNumber) listener(entry);
      }
      latestEntryNumber = frame?.entry ?? latestEntryNumber;
    });
  }

  /**
   * Send `request` with the selected tokens, directly if possible and otherwise through the relay.
   * @returns {Promise<DaemonResponse>}
   */
  async #sendRequest(/** @type {CommandRequest} */ request) {
    if (this.offlineReason) return createErrorResponse("offline", this.offlineReason);
    const requestWithSelection = { ...request, selected: listSelectedUuids() };
    return this.hasDirectConnection
      ? this.requestFrame({ ...requestWithSelection, type: "ask" })
      : this.#relayClient.sendRequest(requestWithSelection);
  }

  #connectToDaemon() {
    this.connection?.close();
    const pairing = parsePairing(loadPairing());
    const connection = pairing && new PairedConnection(pairing);
    this.connection = connection;
    this.store.notifyListeners();
    if (!connection) return;
    connection.on("status", ({ state, text: reason }) => {
      if (state === "open") return this.#sendSelection();
      if (this.syncStatus) this.#handleDisconnect();
      if (state !== "refused") return;
      showNotification(reason);
      this.#relayHost.announceUnavailable("pairing");
    });
    // A report has no id, so no caller awaits its error. An error such as a full disk must still be shown.
    connection.on("refused", ({ id, message }) => !id && this.hasDirectConnection && showNotification(message));
    connection.on("standing", (syncStatus) => {
      this.syncStatus = syncStatus;
      this.store.notifyListeners();
    });
    connection.on("survey", (request) => this.#changeReporter.sendWorldSnapshot(request));
    connection.on("sync", (sync) => {
      if (this.#reconciler.applySync(sync)) this.#relayHost.broadcastView(sync.view);
    });
    this.store.followConnection(connection, "gm");
    connection.connect();
  }

  #handleDisconnect() {
    this.syncStatus = null;
    this.#changeReporter.stop();
    this.#relayHost.announceUnavailable("daemon");
    this.#relayClient.discoverHost();
  }

  #sendSelection() {
    this.connection?.sendFrame({ type: "select", selected: listSelectedUuids() });
  }
}
