/** The data models of the two Actor types. */

const { NumberField, SchemaField, TypedObjectField } = foundry.data.fields;

const METER_NAME_PATTERN = /^[a-z][a-z0-9-]*$/;

/** An actor's `system`: its meters by name, each `{value, max}`. */
class ActorData extends /** @type {any} */ (foundry.abstract.TypeDataModel) {
  /** Return the schema, whose only field is `meters`. */
  static defineSchema() {
    // There is no `min` or `max`: the daemon validates an edit, and reverts one that violates a rule.
    const createInteger = () => new NumberField({ required: true, nullable: false, integer: true, initial: 0 });
    const meter = new SchemaField({ value: createInteger(), max: createInteger() });
    const validateKey = (/** @type {string} */ name) => METER_NAME_PATTERN.test(name);
    return { meters: new TypedObjectField(meter, /** @type {any} */ ({ validateKey })) };
  }

  /**
   * Return the values that a new actor's prototype token gets unless it specifies them.
   * @returns {Record<string, unknown>}
   */
  getTokenDefaults() {
    return { displayBars: CONST.TOKEN_DISPLAY_MODES.OWNER };
  }

  /**
   * Apply `getTokenDefaults`. A duplicated or imported actor keeps its own values, since they are in `data`.
   * @param {object} data
   * @param {object} options
   * @param {User} user
   */
  async _preCreate(data, options, user) {
    if ((await super._preCreate(data, options, user)) === false) return false;
    const isMissing = (/** @type {string} */ key) => !foundry.utils.hasProperty(data, `prototypeToken.${key}`);
    const defaults = Object.entries(this.getTokenDefaults()).filter(([key]) => isMissing(key));
    this.parent.updateSource({ prototypeToken: Object.fromEntries(defaults) });
  }
}

/** A player character. Its tokens are linked, so that they are all the same character. */
export class CharacterData extends ActorData {
  /**
   * Return the inherited defaults, with `actorLink` enabled.
   * @override
   */
  getTokenDefaults() {
    return { ...super.getTokenDefaults(), actorLink: true };
  }
}

/** An NPC. Its tokens are unlinked, so that each is a character of its own. */
export class NpcData extends ActorData {}
