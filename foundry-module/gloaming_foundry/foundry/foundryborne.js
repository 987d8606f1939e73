/**
 * Adapter for the sheets and rolls of the Foundryborne system, which has no types. It reads nothing that 2.12 changed.
 */

import { findActorByUuid, readActorFlag } from "./actors.js";
import { translateKey } from "./i18n.js";
import { MODULE_ID, onHook } from "./lifecycle.js";

const SYSTEM_ID = "daggerheart";
const IDENTITY_ITEM_TYPES = ["class", "ancestry", "community"];
const MAX_LABEL_LENGTH = 100;
/** The key in `Roll#options` of the id that pairs a roll with its chat message. */
const ROLL_ID_OPTION = `${MODULE_ID}RollId`;

/** @typedef {{source: string, amount: number}} Term */

/** Return true if the world's game system is Foundryborne. */
export function isFoundryborne() {
  return game.system.id === SYSTEM_ID;
}

/** Return an actor in the shape of its source data, but with prepared values, since level-ups and scars are derived. */
export function readSheet(/** @type {any} */ { type, system, items }) {
  const { experiences = {}, resources = {}, biography, motivesAndTactics, motives, impulses, difficulty } = system;
  return {
    type,
    system: {
      experiences: Object.values(experiences).map(({ name, value }) => ({ name, value })),
      resources: { hope: { max: resources.hope?.max }, stress: { max: resources.stress?.max } },
      biography: { background: biography?.background, connections: biography?.connections },
      motivesAndTactics,
      motives,
      impulses,
      difficulty,
    },
    items: [...items]
      .filter((item) => IDENTITY_ITEM_TYPES.includes(item.type))
      .map(({ type, name, system: { isMulticlass, backgroundQuestions, connections } }) => ({
        type,
        name,
        system: { isMulticlass, backgroundQuestions, connections },
      })),
  };
}

/**
 * Call `listener` when an actor, one of its items or effects, or the system's homebrew setting changes.
 * @param {(userId: string, actorId: string | null) => void} listener A null `actorId` means any actor.
 */
export function onSheetChanged(listener) {
  const handleChange = (/** @type {any} */ document, /** @type {any[]} */ ...rest) => {
    /** @type {any} */
    const actor = [document, document.parent, document.parent?.parent].find((ancestor) => ancestor instanceof Actor);
    // A companion's level-up can raise its partner's Hope.
    if (actor && !actor.pack) listener(rest.at(-1), (actor.system.partner ?? actor).id);
  };
  onHook("updateActor", handleChange);
  for (const action of ["create", "update", "delete"]) {
    for (const kind of ["Item", "ActiveEffect"]) onHook(action + kind, handleChange);
    onHook(
      `${action}Setting`,
      ({ key }, ...rest) => void (key === `${SYSTEM_ID}.Homebrew` && listener(rest.at(-1), null)),
    );
  }
}

/** Store a new id in the options of `dice`, a Foundry `Roll`, and return it. */
export function assignRollId(/** @type {any} */ dice) {
  const rollId = foundry.utils.randomID();
  dice.options[ROLL_ID_OPTION] = rollId;
  return rollId;
}

/**
 * Return the id that `assignRollId` stored in the first roll of `message`, or "" if there is none.
 * @returns {string}
 */
export function readRollId(/** @type {any} */ message) {
  return message.rolls[0]?.options[ROLL_ID_OPTION] ?? "";
}

/**
 * Call `listeners` at each stage of the rolls that this tab makes for linked actors.
 * @param {{onDialogOpening: (roll: SheetRoll) => void, onDiceConfigured: (roll: SheetRoll) => void,
 *   onMessagePosted: (roll: SheetRoll, isSecret: boolean) => void}} listeners
 */
export function onSheetRoll({ onDialogOpening, onDiceConfigured, onMessagePosted }) {
  /** @type {WeakMap<object, SheetRoll>} Keeps each roll alive for as long as the system references its config. */
  const rollsByConfig = new WeakMap();
  /** @type {Map<string, WeakRef<SheetRoll>>} The rolls with no message yet. Some never get one. */
  const pendingRollsById = new Map();
  const registry = new FinalizationRegistry((/** @type {string} */ rollId) => pendingRollsById.delete(rollId));

  onHook(`${SYSTEM_ID}.preRollDuality`, (config) => {
    const roll = SheetRoll.fromConfig(config, null);
    if (roll) onDialogOpening(roll);
  });
  onHook(`${SYSTEM_ID}.postRollConfiguration`, (dice, config) => {
    // Damage, the dice of a feature and a death move's single die pass through the same hook.
    const { D20Roll, FateRoll } = /** @type {any} */ (game.system).api.dice;
    const roll = dice instanceof D20Roll && !(dice instanceof FateRoll) && SheetRoll.fromConfig(config, dice);
    if (!roll) return;
    const rollId = assignRollId(dice);
    rollsByConfig.set(config, roll);
    pendingRollsById.set(rollId, new WeakRef(roll));
    registry.register(roll, rollId);
    onDiceConfigured(roll);
  });
  // The system awaits the message before it computes the roll's gains and costs, so they can still be suppressed.
  onHook("createChatMessage", (message, _options, userId) => {
    if (userId !== game.user.id || !["dualityRoll", "adversaryRoll"].includes(message.type)) return;
    const rollId = readRollId(message);
    const roll = pendingRollsById.get(rollId)?.deref();
    pendingRollsById.delete(rollId);
    if (roll) onMessagePosted(roll, message.whisper.length > 0);
  });
}

/** One roll, from before its dialog until its message is posted. */
export class SheetRoll {
  /** @type {any} */ #config;
  /** @type {any} Null until the dialog has closed. */ #dice;
  /** @type {any} */ #actor;

  /** Return the roll for the system's `config` and `dice`, or null if the roll is left to the system. */
  static fromConfig(/** @type {any} */ config, /** @type {any} */ dice) {
    /** @type {any} */
    const actor = findActorByUuid(config.source?.actor ?? "");
    // A companion's roll gives Hope to its partner.
    const flag = readActorFlag(actor?.system.partner ?? actor);
    // Group rolls post no message of their own, and the dice of a guaranteed critical do not show one.
    const isUnsupported = config.skips?.createMessage || config.source?.message || config.guaranteedCritical;
    const isPc = Boolean(flag?.view && !flag.view.npc);
    if (!flag || isUnsupported || config.evaluate === false || isPc !== config.hooks.includes("Duality")) return null;
    return new SheetRoll(config, dice, actor, flag, isPc);
  }

  /**
   * Wrap the system's `config` and `dice` for a roll by `actor`, whose character is given by `flag`.
   * @param {any} config
   * @param {any} dice
   * @param {any} actor
   * @param {{id: string, mirrored?: string[]}} flag
   * @param {boolean} isPc
   */
  constructor(config, dice, actor, { id, mirrored = [] }, isPc) {
    this.#config = config;
    this.#dice = dice;
    this.#actor = actor;
    this.characterId = id;
    this.mirrored = mirrored;
    this.isPc = isPc;
  }

  /**
   * True if this is a reaction roll.
   * @returns {boolean}
   */
  get isReaction() {
    return this.#config.actionType === "reaction";
  }

  /**
   * True if a hook prevented the roll's message, in which case the system stores an undefined one.
   * @returns {boolean}
   */
  get isCancelled() {
    return Object.hasOwn(this.#config, "message") && !this.#config.message;
  }

  /**
   * The Experiences that were selected in the roll dialog.
   * @returns {Term[]}
   */
  get experiences() {
    return this.#resolveExperiences(this.#config.experiences ?? []);
  }

  /** @returns {Term[]} */
  #resolveExperiences(/** @type {string[]} */ ids) {
    const { roll } = this.#config;
    const experiencesById = (roll.companionRoll ? this.#actor.system.companion : this.#actor)?.system.experiences ?? {};
    return ids.flatMap((id) =>
      experiencesById[id] ? buildTerms(experiencesById[id].name, experiencesById[id].value) : [],
    );
  }

  /** Replace the roll's modifiers from Gloaming with `bonuses`. */
  setBonuses(/** @type {Term[]} */ bonuses) {
    const { roll } = this.#config;
    const gloamingModifiers = bonuses.map(({ source, amount }) => ({
      label: source,
      value: amount,
      [MODULE_ID]: true,
    }));
    const replaceGloamingModifiers = (/** @type {any[]} */ modifiers) => [
      ...modifiers.filter((modifier) => !modifier[MODULE_ID]),
      ...gloamingModifiers,
    ];
    if (!gloamingModifiers.length && !roll.baseModifiers?.some((/** @type {any} */ modifier) => modifier[MODULE_ID])) {
      return;
    }
    roll.baseModifiers = replaceGloamingModifiers(roll.baseModifiers ?? []);
    // 2.12 may have copied the base list already.
    roll.modifiers &&= replaceGloamingModifiers(roll.modifiers);
    this.#dice?.constructFormula(this.#config);
  }

  /** Return the fields of the `foundryborne-roll` command for this roll. */
  buildReport() {
    const { roll, targets, skips, costs } = this.#config;
    /** @type {{label: string, value: any, gloaming?: true}[]} */
    const modifiers = this.#dice.options.roll.modifiers ?? [];
    const heldTotal = modifiers.filter((modifier) => modifier[MODULE_ID]).reduce((sum, { value }) => sum + value, 0);
    return {
      dice: readDice(this.#dice.terms),
      total: Math.floor(this.#dice.total) - heldTotal,
      modifiers: modifiers.flatMap((modifier) =>
        modifier[MODULE_ID] ? [] : buildTerms(translateKey(modifier.label ?? ""), modifier.value),
      ),
      experiences: this.experiences,
      waived: this.#resolveExperiences(
        (costs ?? []).flatMap((/** @type {any} */ cost) => (!cost.enabled && cost.extKey) || []),
      ),
      difficulty: readInteger(roll.difficulty),
      targets: (targets ?? []).flatMap((/** @type {any} */ target) => target.difficulty ?? target.evasion ?? []),
      reaction: this.isReaction,
      costs: this.#listCosts().flatMap(({ extKey, key, total, value }) => (extKey ? [] : [[key, total ?? value]])),
      // `skips.resources` marks a roll that grants nothing, such as Risk It All.
      moved: skips?.resources ? ["hope", "fear", "stress"] : [],
      roller: {
        statuses: [...this.#actor.statuses],
        critical_threshold: readInteger(this.#actor.system.criticalThreshold),
      },
    };
  }

  /**
   * Prevent the system from updating the mirrored pools for this roll. It would later write absolute values from its
   * own copy, overwriting the daemon's result for the same roll.
   */
  suppressResourceUpdates() {
    const config = this.#config;
    if (this.isPc && this.mirrored.length) config.skips = { ...config.skips, resources: true };
    for (const cost of this.#listCosts()) if (this.mirrored.includes(cost.key)) cost.enabled = false;
  }

  /**
   * Return the costs that the system is about to charge to pools that a roll can also change.
   * @returns {any[]}
   */
  #listCosts() {
    const { costs, roll } = this.#config;
    const pools = this.isPc ? ["hope", "stress"] : ["fear"];
    const isCharged = (/** @type {any} */ cost) => cost.enabled && (!cost.consumeOnSuccess || roll.success);
    return (costs ?? []).filter(
      (/** @type {any} */ cost) =>
        isCharged(cost) && pools.includes(cost.key) && !cost.itemId && (cost.total ?? cost.value) > 0,
    );
  }
}

/**
 * Return a list with the term for `label` and `value`. It is empty for a formula, which the dice and total include.
 * @returns {Term[]}
 */
function buildTerms(/** @type {string} */ label, /** @type {unknown} */ value) {
  const source = [...(label.trim() || translateKey("GLOAMING.Foundryborne.Unnamed"))]
    .slice(0, MAX_LABEL_LENGTH)
    .join("");
  return Number.isInteger(Number(value)) ? [{ source, amount: Number(value) }] : [];
}

/**
 * Return `value` as an integer, or null if it is blank or not numeric.
 * @returns {number | null}
 */
function readInteger(/** @type {unknown} */ value) {
  const integer = Number.parseInt(String(value), 10);
  return Number.isNaN(integer) ? null : integer;
}

function readDice(/** @type {any[]} */ terms) {
  return terms.flatMap((die, index) => {
    const sign = terms[index - 1]?.operator === "-" ? -1 : 1;
    /** @type {{result: number, active: boolean, rerolled?: boolean}[]} */
    const results = die.results ?? [];
    // The faces of a coin or a Fate die are outside 1..faces, so they count only in the total.
    return results
      .filter(({ result, active, rerolled }) => (active || !rerolled) && result >= 1 && result <= die.faces)
      .map(({ result, active }) => ({ sides: die.faces, face: result, sign: active ? sign : 0 }));
  });
}
