/** Offers every meter as a token bar, and makes those bars editable from the token HUD. */

const PATH_PREFIX = "meters.";

const isMeterPath = (/** @type {string} */ path) => path.startsWith(PATH_PREFIX);

/** Return the path of each meter that a world actor or an unlinked token has. It builds no token's actor. */
function listMeterPaths() {
  const tokens = game.scenes?.contents.flatMap((scene) => scene.tokens.contents) ?? [];
  /** @type {any[]} */
  const sources = [
    ...(game.actors?.map((actor) => actor._source) ?? []),
    ...tokens.map((token) => !token.actorLink && token._source.delta),
  ];
  const names = new Set(sources.flatMap((source) => Object.keys(source?.system?.meters ?? {})));
  return [...names].map((name) => PATH_PREFIX + name);
}

/** Return `name` as a label: `hit-points` becomes `Hit points`. */
function formatMeterName(/** @type {string} */ name) {
  return name.replaceAll("-", " ").replace(/^./, (letter) => letter.toUpperCase());
}

/** A token whose meter bars are labelled and editable. */
class MeterTokenDocument extends /** @type {any} */ (foundry.documents.TokenDocument) {
  /** Label each meter's choice. Foundry would show its path. */
  static getTrackedAttributeChoices(/** @type {unknown[]} */ ...args) {
    // biome-ignore lint/complexity/noThisInStatic: the inherited method reads `this`.
    const choices = super.getTrackedAttributeChoices(...args);
    for (const choice of choices) {
      if (isMeterPath(choice.value)) choice.label = formatMeterName(choice.value.slice(PATH_PREFIX.length));
    }
    return choices;
  }

  /** Foundry enables a bar's input only if it finds the field in the schema, which can fail in a TypedObjectField. */
  getBarAttribute(/** @type {unknown[]} */ ...args) {
    const bar = super.getBarAttribute(...args);
    return bar && isMeterPath(bar.attribute) ? { ...bar, editable: true } : bar;
  }
}

/**
 * Undo Foundry's clamping of a bar edit to 0..max, so that the daemon validates the number that was typed.
 * @param {{attribute: string, value: number, isDelta: boolean, isBar: boolean}} edit
 * @param {Record<string, number>} updates
 * @param {Actor} actor
 */
function restoreUnclampedValue({ attribute, value, isDelta, isBar }, updates, actor) {
  if (!isBar || !isMeterPath(attribute)) return;
  const path = `system.${attribute}.value`;
  updates[path] = value + (isDelta ? Number(foundry.utils.getProperty(actor, path)) : 0);
}

/** Register the meters as the trackable attributes of each of `actorTypes`. Call it during `init`. */
export function registerTokenBars(/** @type {string[]} */ actorTypes) {
  const attributes = {
    // A getter, since a house rule can add a meter during play.
    get bar() {
      return listMeterPaths();
    },
    value: [],
  };
  for (const type of actorTypes) Object.assign(CONFIG.Actor.trackableAttributes, { [type]: attributes });
  Object.assign(CONFIG.Token, { documentClass: MeterTokenDocument });
  Hooks.on("modifyTokenAttribute", /** @type {any} */ (restoreUnclampedValue));
}
