/** The self-check's assumptions about actor data, tokens, token bars and the Actor sheet. */

/** @import { SelfCheckRun } from "./runner.js" */
import { isGloamingSheet, SHEET_ID } from "../foundry/actor-sheet.js";
import { MODULE_ID } from "../foundry/lifecycle.js";
import { isGloamingSystem } from "../foundry/system.js";
import { getSyncOptions } from "../foundry/users.js";
import { assertCheck, CheckSkippedError, DOCUMENT_NAME } from "./runner.js";

const FLAG_PATH = `flags.${MODULE_ID}.probe`;
const METER_ATTRIBUTE = "meters.self-check";
const METER_PATH = `system.${METER_ATTRIBUTE}`;
const NEW_NAME = `${DOCUMENT_NAME} 2`;

/** @type {(source: object | null | undefined, path: string) => any} */
const readPath = (source, path) => foundry.utils.getProperty(source ?? {}, path);

/** Return each number in the `system` of an actor's `source`, as `[path, value]`. */
function listNumbers(/** @type {{system: object}} */ { system }) {
  return Object.entries(foundry.utils.flattenObject({ system })).filter(([, value]) => typeof value === "number");
}

/** Create an actor that has a meter in `gloaming-system`, and the system's default values in any other. */
function createActorWithMeter(/** @type {SelfCheckRun} */ run) {
  return run.createActor(isGloamingSystem() ? { [METER_PATH]: { value: 1, max: 3 } } : {});
}

/** @type {Record<string, (run: SelfCheckRun) => unknown>} The checks, by their key under GLOAMING.SelfCheck.Fact. */
export const ACTOR_CHECKS = {
  async Defaults(run) {
    const actor = await run.createActor();
    const unsaved = new Actor.implementation({ name: DOCUMENT_NAME, type: actor.type })._source;
    const isDefault = (/** @type {[string, unknown]} */ [path, value]) => readPath(unsaved, path) === value;
    assertCheck(listNumbers(actor._source).every(isDefault), "OtherDefaults");
  },

  async TokenSource(run) {
    const token = await run.createToken(await run.createActor(), { [`delta.${FLAG_PATH}`]: "created" });
    assertCheck(readPath(token._source.delta, FLAG_PATH) === "created", "NotInDelta");
    const changes = { [FLAG_PATH]: "updated", [`ownership.${game.user.id}`]: CONST.DOCUMENT_OWNERSHIP_LEVELS.OBSERVER };
    await token.actor.update(changes, getSyncOptions());
    for (const [path, value] of Object.entries(changes)) {
      assertCheck(readPath(token._source.delta, path) === value, "NotInDelta");
    }
  },

  async EqualValues(run) {
    const baseActor = await createActorWithMeter(run);
    const [path, value] = listNumbers(baseActor._source)[0] ?? [];
    if (!path) throw new CheckSkippedError("NoNumber");
    const token = await run.createToken(baseActor);
    await token.actor.update({ [path]: value }, { ...getSyncOptions(), diff: false });
    assertCheck(readPath(token._source.delta, path) === value, "NotInDelta");
  },

  async Renaming(run) {
    const actor = await run.createActor();
    const token = await run.createToken(actor);
    await actor.update({ "prototypeToken.name": NEW_NAME }, getSyncOptions());
    await token.parent.updateEmbeddedDocuments("Token", [{ _id: token.id, name: NEW_NAME }], getSyncOptions());
    assertCheck(token.name === NEW_NAME && (await actor.getTokenDocument()).name === NEW_NAME, "NotStored");
  },

  async Speaker(run) {
    const token = await run.createToken(await run.createActor());
    const speaker = { actor: token.actorId, token: token.id, scene: token.parent.id, alias: DOCUMENT_NAME };
    const message = await run.createDocument("ChatMessage", {
      content: DOCUMENT_NAME,
      whisper: [game.user.id],
      speaker,
    });
    assertCheck(message.speakerActor?.uuid === token.actor.uuid, "OtherSpeaker");
  },

  async Sheet(run) {
    const actor = await run.createActor(isGloamingSystem() ? {} : { "flags.core.sheetClass": SHEET_ID });
    const { sheet } = actor;
    assertCheck(isGloamingSheet(sheet), "OtherSheet");
    run.addCleanup(() => sheet.close());
    await sheet.render({ force: true });
    const view = sheet.element.querySelector(".gloaming");
    assertCheck(view && !view.closest("form"), "NoPlace");
    await actor.update({ name: NEW_NAME }, getSyncOptions());
    assertCheck(
      await run.waitUntil(() => sheet.element.querySelector(".window-title").textContent === NEW_NAME),
      "OldTitle",
    );
    assertCheck(view.isConnected, "Remounted");
  },

  async Meters(run) {
    if (!isGloamingSystem()) throw new CheckSkippedError("OtherSystem");
    const actor = await run.createActor();
    await actor.update({ [`${METER_PATH}.value`]: -1, [`${METER_PATH}.max`]: 3 }, getSyncOptions());
    assertCheck(readPath(actor._source, `${METER_PATH}.value`) === -1, "NotStored");
    await actor.update({ [METER_PATH]: Reflect.get(globalThis, "_del") }, getSyncOptions());
    assertCheck(readPath(actor._source, METER_PATH) === undefined, "NotDeleted");
  },

  async Bars(run) {
    if (!isGloamingSystem()) throw new CheckSkippedError("OtherSystem");
    const actor = await createActorWithMeter(run);
    const { actorLink, displayBars } = actor.prototypeToken;
    assertCheck(actorLink && displayBars === CONST.TOKEN_DISPLAY_MODES.OWNER, "OtherDefaults");
    const Token = CONFIG.Token.documentClass;
    const choices = Token.getTrackedAttributeChoices(Token.getTrackedAttributes(actor.type));
    const isOffered = choices.some(({ value }) => value === METER_ATTRIBUTE);
    assertCheck(isOffered, "NoBar");
    const token = await run.createToken(actor, { actorLink, "bar1.attribute": METER_ATTRIBUTE });
    assertCheck(token.getBarAttribute("bar1")?.editable, "NoBar");
    await actor.modifyTokenAttribute(METER_ATTRIBUTE, 5, false, true);
    assertCheck(token.getBarAttribute("bar1").value === 5, "NotStored");
  },
};
