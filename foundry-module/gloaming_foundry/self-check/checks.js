/** Checks of the module's assumptions about Foundry that its documentation does not guarantee. */

import { findActorByUuid } from "../foundry/actors.js";
import { assignRollId, isFoundryborne, readRollId, readSheet, SheetRoll } from "../foundry/foundryborne.js";
import { MODULE_ID, onHook } from "../foundry/lifecycle.js";
import { buildStatusChanges, registerStatuses, writeStatuses } from "../foundry/statuses.js";
import { readClock } from "../foundry/time.js";
import { getSyncingTabId, getSyncOptions, TAB_ID } from "../foundry/users.js";
/** @import { SelfCheckRun } from "./runner.js" */
import { ACTOR_CHECKS } from "./actor-checks.js";
import { assertCheck, CheckSkippedError, DOCUMENT_NAME } from "./runner.js";

/** @type {string} */
const FLAG_PATH = `flags.${MODULE_ID}.probe`;
const MINUTES_PER_DAY = 24 * 60;
const FLAG_VALUE = JSON.stringify({ "Actor.a.b": [1, null] });

/** Foundry collects the scene controls before `ready`, so this is recorded before any check can run. */
let hasTokenControls = false;
onHook("getSceneControlButtons", (controls) => {
  hasTokenControls = Boolean(controls.tokens?.tools);
});

const readProbeFlag = (/** @type {any} */ actor) => foundry.utils.getProperty(actor ?? {}, FLAG_PATH);

/**
 * Assert that a hook was called for a write that this tab marked as a sync.
 * @param {any[] | undefined} hookArguments They end with the options and the user id.
 */
function assertSyncWrite(hookArguments) {
  assertCheck(hookArguments, "NoHook");
  assertCheck(getSyncingTabId(hookArguments.at(-2), hookArguments.at(-1)) === TAB_ID, "NoOption");
}

/** Return the JSON of a roll whose d6 shows `face`, in the form that the daemon sends. */
function buildRollJson(/** @type {number} */ face) {
  const terms = [
    { class: "Die", faces: 6, number: 1, results: [{ result: face, active: true }] },
    { class: "OperatorTerm", operator: "+" },
    { class: "FateDie", faces: 3, number: 1, results: [{ result: -1, active: true }] },
    { class: "OperatorTerm", operator: "+" },
    { class: "NumericTerm", number: 2 },
  ].map((term) => ({ ...term, evaluated: true }));
  return JSON.stringify({ class: "Roll", formula: "1d6 + 1dF + 2", total: face + 1, evaluated: true, terms });
}

/** Add a status icon to `actor` and remove it, as a sync would. */
async function checkStatusIcon(/** @type {SelfCheckRun} */ run, /** @type {Actor} */ actor) {
  const id = `${MODULE_ID}-probe`;
  const [createCalls, deleteCalls] = [
    run.recordHookCalls("createActiveEffect"),
    run.recordHookCalls("deleteActiveEffect"),
  ];
  const isOnActor = (/** @type {any[]} */ [{ parent }]) => parent instanceof Actor && parent.uuid === actor.uuid;
  run.addCleanup(() => delete (/** @type {any} */ (CONFIG.statusEffects)[id]));
  registerStatuses({ [id]: DOCUMENT_NAME });
  await writeStatuses(actor, { missing: [id], surplus: [] });
  assertCheck(actor.statuses.has(id), "NotStored");
  assertCheck(createCalls.some(isOnActor), "NoHook");
  await writeStatuses(
    actor,
    buildStatusChanges(actor, { uuid: actor.uuid }, { [id]: DOCUMENT_NAME }) ?? { missing: [], surplus: [] },
  );
  assertCheck(!actor.statuses.has(id), "NotStored");
  assertSyncWrite(deleteCalls.find(isOnActor));
}

/** @type {Record<string, (run: SelfCheckRun) => unknown>} The checks, by their key under GLOAMING.SelfCheck.Fact. */
export const COMPATIBILITY_CHECKS = {
  Manifest() {
    assertCheck(game.modules.get(MODULE_ID)?.socket, "NoSocket");
    assertCheck(game.i18n.has("GLOAMING.Connection.Title"), "NoLanguage");
  },

  async Flags(run) {
    const [actor, updateCalls] = [await run.createActor(), run.recordHookCalls("updateActor")];
    await CONFIG.Actor.documentClass.updateDocuments([{ _id: actor.id, [FLAG_PATH]: FLAG_VALUE }], getSyncOptions());
    assertCheck(readProbeFlag(actor) === FLAG_VALUE, "NotStored");
    assertSyncWrite(updateCalls.find(([document]) => document === actor));
  },

  async Duplicates(run) {
    const actor = await run.createActor({ [FLAG_PATH]: FLAG_VALUE });
    assertCheck(readProbeFlag(await run.createDocument("Actor", actor.toObject())) === FLAG_VALUE, "NotInherited");
  },

  async Tokens(run) {
    const baseActor = await run.createActor({ [FLAG_PATH]: FLAG_VALUE });
    const token = await run.createToken(baseActor);
    const { actor } = token;
    assertCheck(actor?.isToken && actor.id === baseActor.id && findActorByUuid(actor.uuid) === actor, "OtherAddress");
    assertCheck(readProbeFlag(actor) === FLAG_VALUE, "NotInherited");
    const updateCalls = run.recordHookCalls("updateActor");
    await actor.update({ [FLAG_PATH]: "token" }, getSyncOptions());
    assertCheck(readProbeFlag(token.actor) === "token" && readProbeFlag(baseActor) === FLAG_VALUE, "NotStored");
    assertSyncWrite(updateCalls.find(([document]) => document.uuid === actor.uuid));
    await checkStatusIcon(run, actor);
  },

  async Statuses(run) {
    await checkStatusIcon(run, await run.createActor());
  },

  ...ACTOR_CHECKS,

  async Settings(run) {
    const [createCalls, updateCalls] = [run.recordHookCalls("createSetting"), run.recordHookCalls("updateSetting")];
    const key = /** @type {any} */ (`probe${foundry.utils.randomID()}`);
    const isProbe = (/** @type {any[]} */ [setting]) => setting.key === `${MODULE_ID}.${key}`;
    game.settings.register(MODULE_ID, key, { scope: "world", config: false, type: String, default: "initial" });
    run.addCleanup(() => game.settings.settings.delete(/** @type {any} */ (`${MODULE_ID}.${key}`)));
    run.addCleanup(() => [...createCalls, ...updateCalls].find(isProbe)?.[0].delete());
    for (const value of ["first", "second"]) await game.settings.set(MODULE_ID, key, value, getSyncOptions());
    assertSyncWrite(createCalls.find(isProbe));
    assertSyncWrite(updateCalls.find(isProbe));
    assertCheck(
      game.settings.settings.get(/** @type {any} */ (`${MODULE_ID}.${key}`))?.default === "initial",
      "OtherDefaults",
    );
  },

  async Time(run) {
    const [originalTime, timeCalls] = [game.time.worldTime, run.recordHookCalls("updateWorldTime")];
    run.addCleanup(() => game.time.set(originalTime, getSyncOptions()));
    await game.time.set(originalTime + 1, getSyncOptions());
    assertCheck(game.time.worldTime === originalTime + 1, "NotStored");
    assertSyncWrite(timeCalls[0]);
  },

  async Chat(run) {
    const renderCalls = run.recordHookCalls("renderChatMessageHTML");
    const data = { content: `<p>${DOCUMENT_NAME}</p>`, whisper: [game.user.id], rolls: [buildRollJson(3)] };
    const message = await run.createDocument("ChatMessage", data);
    assertCheck(message.rolls[0]?.total === 4 && message.rolls[0].dice.length === 2, "NotStored");
    const [, html] = (await run.waitUntil(() => renderCalls.find(([document]) => document.id === message.id))) ?? [];
    assertCheck(html, "NoHook");
    assertCheck(html.querySelector(".message-content"), "NoPlace");
    await message.update({ rolls: [buildRollJson(5)] });
    assertCheck(message.rolls.length === 1 && message.rolls[0].total === 6, "NotStored");
  },

  Controls() {
    assertCheck(hasTokenControls, "NoPlace");
  },

  Directory() {
    const directory = ui.actors?.element;
    assertCheck(directory?.querySelector(".gloaming-open"), "NoPlace");
    const folder = game.folders.find(({ type }) => type === "Actor");
    assertCheck(!folder || directory?.querySelector(`[data-folder-id="${folder.id}"]`), "NoPlace");
  },

  async Hud(run) {
    const token = canvas.tokens?.placeables.find(({ actor }) => actor);
    if (!token) throw new CheckSkippedError("NoToken");
    const [hud, renderCalls] = [/** @type {any} */ (canvas.tokens).hud, run.recordHookCalls("renderTokenHUD")];
    run.addCleanup(() => hud.close());
    await hud.bind(token);
    const [renderedHud, html] = (await run.waitUntil(() => renderCalls[0])) ?? [];
    assertCheck(renderedHud?.document?.actor === token.actor, "NoHook");
    assertCheck(html.querySelector(".col.left"), "NoPlace");
  },

  async Foundryborne(run) {
    if (!isFoundryborne()) throw new CheckSkippedError("OtherSystem");
    const actor = await run.createActor({ type: "character" });
    assertCheck(Number.isInteger(readSheet(actor).system.resources.hope.max), "OtherAddress");
    const flag = { id: "", mirrored: ["hope", "stress", "fear"] };
    /** @type {SheetRoll | undefined} */
    let sheetRoll;
    run.recordHookCalls("daggerheart.postRollConfiguration", (dice, config) => {
      if (config.source?.actor !== actor.uuid) return;
      sheetRoll = new SheetRoll(config, dice, actor, flag, true);
      for (const amount of [1, 2]) sheetRoll.setBonuses([{ source: DOCUMENT_NAME, amount }]);
    });
    run.recordHookCalls(
      "daggerheart.postRoll",
      (config) => void (config.source?.actor === actor.uuid && sheetRoll?.suppressResourceUpdates()),
    );
    const skips = { createMessage: true, triggers: true, updateCountdowns: true };
    const config = await actor.rollTrait("agility", { dialog: { configure: false }, skips });
    assertCheck(sheetRoll, "NoHook");
    const [hope, fear] = sheetRoll.buildReport().dice;
    assertCheck(config.messageRoll.total === hope.face + fear.face + 2, "BonusLost");
    assertCheck(config.resourceUpdates.size === 0, "CountsTwice");
  },

  async RollOptions(run) {
    if (!isFoundryborne()) throw new CheckSkippedError("OtherSystem");
    const actor = await run.createActor({ type: "character" });
    const isCheckMessage = (/** @type {any} */ message) => message.system?.source?.actor === actor.uuid;
    let [assignedId, storedId] = ["", ""];
    run.recordHookCalls("daggerheart.postRollConfiguration", (dice, config) => {
      if (config.source?.actor === actor.uuid) assignedId = assignRollId(dice);
    });
    run.recordHookCalls("preCreateChatMessage", (message) => {
      if (isCheckMessage(message)) message.updateSource({ whisper: [game.user.id], sound: null });
    });
    const createCalls = run.recordHookCalls("createChatMessage", (message) => {
      if (isCheckMessage(message)) storedId = readRollId(message);
    });
    run.addCleanup(async () => {
      await Promise.all(game.messages.filter(isCheckMessage).map((message) => message.delete()));
      if (game.messages.some(isCheckMessage)) throw new Error("The self-check roll's chat message was not deleted.");
    });
    const skips = { resources: true, triggers: true, updateCountdowns: true };
    await actor.rollTrait("agility", { dialog: { configure: false }, skips });
    assertCheck(assignedId && createCalls.some(([message]) => isCheckMessage(message)), "NoHook");
    assertCheck(storedId === assignedId, "RollIdMissing");
  },

  Calendaria() {
    if (!globalThis.CALENDARIA) throw new CheckSkippedError("NoCalendaria");
    assertCheck(readClock().sun, "OtherAddress");
    const { hour, minute } = game.time.components;
    assertCheck(
      hour * 60 + minute ===
        ((Math.floor(game.time.worldTime / 60) % MINUTES_PER_DAY) + MINUTES_PER_DAY) % MINUTES_PER_DAY,
      "OtherDay",
    );
  },

  Clients() {
    throw new CheckSkippedError("NeedsPlayer");
  },
};
