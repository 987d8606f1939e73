/** Play from Foundryborne's own sheets: each tab reports its rolls, and the lease holder reports sheet changes. */

/** @import { JsonObject, State } from "../client/local-types.js" */
/** @import { SheetRoll } from "../foundry/foundryborne.js" */
/** @import { SyncController } from "./controller.js" */
/** @import { Claim } from "./held-claims.js" */
import { Store } from "../client/store.js";
import { listActorRecords, loadActor, readOwnFlag } from "../foundry/actor-records.js";
import { isFoundryborne, onSheetChanged, onSheetRoll, readSheet } from "../foundry/foundryborne.js";
import { getModuleText, showNotification } from "../foundry/i18n.js";
import { batchCalls } from "../foundry/lifecycle.js";
import { getCurrentUser, getUser } from "../foundry/users.js";
import { consumesHeldBonus, HeldClaims } from "./held-claims.js";

const ROLL_COMMAND = "foundryborne-roll";

/** If the game system is Foundryborne, report its rolls through `controller`, and on a GM's tab its sheets too. */
export function followFoundryborne(/** @type {SyncController} */ controller) {
  if (!isFoundryborne()) return;
  followRolls(controller);
  if (getCurrentUser().gm) followSheets(controller);
}

/**
 * Subscribe to the public view on each connection of `controller` to the daemon, in addition to the GM's view.
 * @param {SyncController} controller
 * @returns {() => State} Returns the public view, on a paired tab or on any other.
 */
function followTableView(controller) {
  const tableStore = new Store();
  /** @type {SyncController["connection"]} */
  let connection = null;
  /** @type {(() => void) | undefined} */
  let stopFollowing;

  function updateSubscription() {
    if (connection === controller.connection) return;
    stopFollowing?.();
    connection = controller.connection;
    stopFollowing = connection ? tableStore.followConnection(connection, "table") : undefined;
  }

  updateSubscription();
  controller.store.addListener(updateSubscription);
  return () => (controller.store.state.audience === "table" ? controller.store : tableStore).state;
}

/** Report this tab's sheet rolls through `controller`, with the bonuses that their characters hold. */
function followRolls(/** @type {SyncController} */ controller) {
  const { state } = controller.store;
  // A campaign of another game has no `hold` command.
  const canReportRolls = () => !controller.offlineReason && Object.hasOwn(state.forms, "hold");
  const getTableState = followTableView(controller);
  // The public view omits what an NPC holds.
  const claims = new HeldClaims((roll) => (roll.isPc ? getTableState() : state));

  /**
   * Set the bonuses of `roll` to those of `claim`. Every client receives the roll's message, so a label is copied only
   * from the public view.
   * @param {SheetRoll} roll
   * @param {Claim | null} claim Null removes the bonuses.
   */
  function applyClaim(roll, claim) {
    const selectedExperiences = roll.experiences.map(({ source }) => source);
    // The system adds a selected Experience itself.
    const bonuses = claim?.bonuses.filter(({ source }) => !selectedExperiences.includes(source)) ?? [];
    const source = getModuleText("Foundryborne.Held");
    roll.setBonuses(claim?.from_table_view ? bonuses : bonuses.map(({ amount }) => ({ source, amount })));
  }

  /**
   * Send `roll` to the daemon, unless it is left to the system.
   * @param {SheetRoll} roll
   * @param {boolean} isSecret Whether its message is private or blind.
   * @returns {Promise<number>} The number of its journal entry, or 0 if it has none.
   */
  async function reportRoll(roll, isSecret) {
    if (controller.offlineReason) {
      showNotification(getModuleText("Foundryborne.Offline", { reason: controller.offlineReason }));
    }
    const held = claims.getClaim(roll);
    // The journal would show a private roll to the players. Holding something for it has already made it public.
    if (!canReportRolls() || (isSecret && !consumesHeldBonus(held))) return 0;
    const command = { type: ROLL_COMMAND, who: `id:${roll.characterId}`, ...roll.buildReport(), held };
    roll.suppressResourceUpdates();
    const response = await controller.createHostContext().sendCommand(command);
    if (response.type === "done") return response.entry ?? 0;
    showNotification(getModuleText("Foundryborne.Refused", { reason: response.message }));
    return 0;
  }

  onSheetRoll({
    // Bonuses are set before the dialog, so that it shows them, and again for what changed while it was open.
    onDialogOpening: (roll) => applyClaim(roll, canReportRolls() ? claims.findAvailableClaim(roll) : null),
    onDiceConfigured: (roll) => applyClaim(roll, canReportRolls() ? claims.reserveClaim(roll) : null),
    onMessagePosted: async (roll, isSecret) => claims.releaseClaim(roll, await reportRoll(roll, isSecret)),
  });
}

/** Report each linked character's changed sheet through `controller`, while this tab holds the lease. */
function followSheets(/** @type {SyncController} */ controller) {
  /** @type {Map<string, string>} The JSON of each character's last reported sheet under this lease. */
  const reportedSheets = new Map();
  /** @type {Set<string | null>} The ids of the actors to read again. A null member means all. */
  let dirtyActorIds = new Set();
  let hasLease = false;

  const reportSheets = batchCalls(async (/** @type {string} */ userId) => {
    const [actorIds, sheets] = [dirtyActorIds, /** @type {Record<string, JsonObject>} */ ({})];
    dirtyActorIds = new Set();
    // An unlinked token's actor has the id of the actor from which it inherits.
    for (const record of hasLease ? listActorRecords() : []) {
      const characterId = (actorIds.has(null) || actorIds.has(record.baseActor.id)) && readOwnFlag(record)?.id;
      const sheet = characterId && readSheet(loadActor(record));
      if (!characterId || !sheet || reportedSheets.get(characterId) === JSON.stringify(sheet)) continue;
      reportedSheets.set(characterId, JSON.stringify(sheet));
      sheets[record.uuid] = sheet;
    }
    if (!Object.keys(sheets).length) return;
    const response = await controller.requestFrame({ type: "sheets", user: getUser(userId), sheets });
    for (const message of response.type === "done" ? response.warnings : []) showNotification(message);
  });

  onSheetChanged((userId, actorId) => {
    dirtyActorIds.add(actorId);
    reportSheets(userId);
  });
  controller.store.addListener(() => {
    if (hasLease === Boolean(controller.syncStatus?.lease)) return;
    hasLease = !hasLease;
    reportedSheets.clear();
    dirtyActorIds.add(null);
    reportSheets(getCurrentUser().id);
  });
}
