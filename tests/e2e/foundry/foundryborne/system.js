/**
 * A fake of the Foundryborne system, written from its observable behaviour: the order of its hooks, the shape of a
 * roll's config, what it derives, and that it writes absolute values through the GM once the message is posted.
 * `fake` is for the tests. `dice` holds the next die results, and `dialog` simulates the user in the roll dialog.
 * `beforeMessage` simulates what the system awaits between the dice and the message, such as enriching a description.
 */
const fake = { dice: [], dialog: null, beforeMessage: null, writeCount: 0 };
globalThis.fake = fake;

const SYSTEM = "daggerheart";
const getSetting = (key) => game.settings.get(SYSTEM, key);
const hasModernRollApi = () => foundry.utils.isNewerVersion(game.system.version, "2.11.99");
const clampValue = (value, maximum) => Math.max(0, Math.min(value, maximum));
const buildOperatorTerm = (amount) => ({ class: "OperatorTerm", operator: amount < 0 ? "-" : "+" });
const buildDieTerm = (faces) => ({ class: "Die", faces, results: [] });

class DamageRoll {
  static hooks = [""];
  static messageType = "damageRoll";

  constructor(config) {
    this.options = config;
    this.actor = fromUuidSync(config.source.actor);
    this.constructFormula();
  }

  buildBaseDice() {
    return [buildDieTerm(8)];
  }

  constructFormula() {
    const { roll, experiences = [], extra } = this.options;
    const { traits, experiences: actorExperiences } = this.actor.system;
    roll.modifiers = [
      ...(roll.trait ? [{ label: `DAGGERHEART.Traits.${roll.trait}`, value: traits[roll.trait].value }] : []),
      ...structuredClone(roll.baseModifiers ?? []),
      ...experiences.map((id) => ({ label: actorExperiences[id].name, value: actorExperiences[id].value })),
    ];
    const numbers = [...roll.modifiers.map(({ value }) => value), ...(extra ? [extra] : [])];
    this.terms = [
      ...this.buildBaseDice(),
      ...numbers.flatMap((amount) => [buildOperatorTerm(amount), { class: "NumericTerm", number: Math.abs(amount) }]),
    ];
  }

  evaluate() {
    this.total = 0;
    for (const [index, term] of this.terms.entries()) {
      if (term.results) term.results = Array.from({ length: term.number ?? 1 }, () => ({ result: fake.dice.shift() }));
      const best = term.results?.toSorted((one, other) => other.result - one.result)[0];
      for (const result of term.results ?? []) result.active = result === best;
      this.total += (best?.result ?? term.number ?? 0) * (this.terms[index - 1]?.operator === "-" ? -1 : 1);
    }
  }

  toJSON() {
    const terms = this.terms.map((term) => ({ ...term, evaluated: true }));
    const { data: _data, evaluated: _evaluated, ...options } = this.options;
    // With `fake.serializedOptions`, only the listed keys are stored.
    for (const key of Object.keys(options)) if (fake.serializedOptions?.includes(key) === false) delete options[key];
    return { class: "Roll", formula: "dice", total: this.total, evaluated: true, terms, options };
  }
}

class D20Roll extends DamageRoll {
  static messageType = "adversaryRoll";

  buildBaseDice() {
    return [{ ...buildDieTerm(this.options.faces ?? 20), number: this.options.roll.advantage ? 2 : 1 }];
  }

  get isCritical() {
    const face = this.terms[0].results.find(({ active }) => active).result;
    return face >= (this.options.actionType === "reaction" ? 20 : this.actor.system.criticalThreshold);
  }
}

class FateRoll extends D20Roll {
  static hooks = ["Fate", ""];
  static messageType = "fateRoll";
}

class DualityRoll extends D20Roll {
  static hooks = ["Duality", ""];
  static messageType = "dualityRoll";

  buildBaseDice() {
    const { advantage } = this.options.roll;
    return [
      buildDieTerm(12),
      buildOperatorTerm(1),
      buildDieTerm(12),
      ...(advantage ? [buildOperatorTerm(advantage), buildDieTerm(6)] : []),
    ];
  }

  get isCritical() {
    return this.duality === 0;
  }

  get duality() {
    return Math.sign(this.terms[0].results[0].result - this.terms[2].results[0].result);
  }
}

/** Return whether `roll` succeeds, or undefined if `config` has neither targets nor a Difficulty above 0. */
function getSuccess(roll, { roll: { difficulty }, targets = [] }) {
  const difficulties = targets.map((target) => difficulty ?? target.difficulty ?? target.evasion);
  if (!targets.length && difficulty) difficulties.push(difficulty);
  return difficulties.length ? roll.isCritical || roll.total >= Math.min(...difficulties) : undefined;
}

class ResourceUpdates extends Map {
  add(key, amount) {
    this.set(key, (this.get(key) ?? 0) + amount);
  }
}

/**
 * Compute absolute values from `updates` and this client's copy of `actor`, and send them for the GM's tab to write.
 * Nothing awaits that write.
 */
function sendToGm(actor, updates) {
  const request = { id: foundry.utils.randomID(), actor: actor.uuid, values: {} };
  for (const [key, amount] of updates) {
    const resource = actor.system.resources[key];
    if (key === "fear") request.fear = clampValue(getSetting("ResourcesFear") + amount, 12);
    else request.values[`system.resources.${key}.value`] = clampValue(resource.value + amount, resource.max);
  }
  return updates.size > 0 && game.user.setFlag(SYSTEM, "update", JSON.stringify(request));
}

Hooks.on("updateUser", async (user) => {
  const request = JSON.parse(user.getFlag(SYSTEM, "update") ?? "null");
  if (!request || !game.user.isActiveGM) return;
  if ("fear" in request) await game.settings.set(SYSTEM, "ResourcesFear", request.fear);
  await fromUuidSync(request.actor).update(request.values);
  fake.writeCount++;
});

class DaggerheartActor extends Actor {
  prepareDerivedData() {
    const { resources, experiences, scars, levelups = [] } = this.system;
    if (this.type !== "character" || !resources) return;
    resources.hope.max = (getSetting("Homebrew").maxHope ?? 6) - scars;
    resources.stress.max = 6 + levelups.filter((choice) => choice === "stress").length;
    for (const id of levelups) if (id in experiences) experiences[id].value++;
  }

  rollTrait(trait, options = {}) {
    return this.diceRoll({ actionType: "action", ...options, roll: { trait, ...options.roll } });
  }

  async diceRoll(config) {
    const RollClass = { DamageRoll, FateRoll }[config.kind] ?? (this.type === "character" ? DualityRoll : D20Roll);
    Object.assign(config, {
      source: { actor: this.uuid },
      hooks: RollClass.hooks,
      resourceUpdates: new ResourceUpdates(),
    });
    config.data = hasModernRollApi() ? {} : { parent: this };
    const callHooks = (name, ...args) =>
      RollClass.hooks.every((infix) => Hooks.call(`${SYSTEM}.${name.replace("*", infix)}`, ...args, config, {}));

    if (!callHooks("preRoll*")) return null;
    const roll = new RollClass(config);
    if (config.dialog?.configure !== false && !(await this.configureRoll(roll, config))) return null;
    if (!callHooks("post*RollConfiguration", roll)) return null;

    roll.evaluate();
    fake.modifiers = config.roll.modifiers.map(({ label, value }) => [label, value]);
    config.roll = { ...config.roll, success: getSuccess(roll, config) };
    fake.success = config.roll.success;
    if (hasModernRollApi()) config.evaluated = roll;
    else Object.assign(config.roll, { result: { duality: roll.duality }, isCritical: roll.isCritical });
    callHooks("postRoll*");
    if (config.skips?.createMessage) config.messageRoll = roll;
    else {
      await fake.beforeMessage?.(config);
      const message = { type: RollClass.messageType, system: { source: config.source }, whisper: config.whisper ?? [] };
      config.message = await ChatMessage.create({ ...message, rolls: [JSON.stringify(roll)] });
    }

    const isIncapacitated = !this.statuses.isDisjointFrom(new Set(["dead", "defeated", "unconscious"]));
    const isRewarded =
      getSetting("Automation").hopeFear.players && config.actionType !== "reaction" && !isIncapacitated;
    if (RollClass === DualityRoll && isRewarded && (fake.ignoresSkips || !config.skips?.resources)) {
      config.resourceUpdates.add(roll.duality < 0 ? "fear" : "hope", 1);
      if (roll.duality === 0) config.resourceUpdates.add("stress", -1);
    }
    return config;
  }

  async configureRoll(roll, config) {
    config.experiences = config.tick ?? [];
    const key = this.type === "character" ? "hope" : "fear";
    const experienceCosts = config.experiences.map((extKey) => ({ extKey, key, value: 1, enabled: !config.waive }));
    config.costs = [...(config.costs ?? []), ...experienceCosts].map((cost) => ({
      enabled: true,
      ...cost,
      total: cost.value,
    }));
    roll.constructFormula();
    fake.dialogModifiers = config.roll.modifiers.map(({ label, value }) => [label, value]);
    return (await fake.dialog?.()) ?? true;
  }
}

/** Simulate a roll from the sheet of `uuid`, and apply its rewards and costs. Return the total, or null if cancelled. */
fake.rollFromSheet = async (uuid, options) => {
  const actor = fromUuidSync(uuid);
  const config = await actor.rollTrait(actor.type === "character" ? "agility" : null, options);
  if (!config) return null;
  for (const { key, total, enabled, consumeOnSuccess } of config.costs) {
    if (enabled && (!consumeOnSuccess || config.roll.success)) {
      config.resourceUpdates.add(key, key === "stress" ? total : -total);
    }
  }
  await sendToGm(actor, config.resourceUpdates);
  return config.message?.rolls[0].total ?? config.messageRoll?.total;
};

CONFIG.Actor.documentClass = DaggerheartActor;
Hooks.once("init", () => {
  game.system.api = { dice: { D20Roll, DualityRoll, FateRoll } };
  const defaults = { ResourcesFear: 0, Homebrew: { maxHope: 6 }, Automation: { hopeFear: { players: false } } };
  const onChange = () => {
    for (const actor of game.actors) actor.updateSource({});
  };
  for (const [key, value] of Object.entries(defaults)) {
    game.settings.register(SYSTEM, key, { scope: "world", default: value, onChange });
  }
});
