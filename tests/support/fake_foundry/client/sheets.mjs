import { ApplicationV2 } from "./application.mjs";
import { Hooks } from "./hooks.mjs";
import { assertKnownKeys, createStrictProxy, throwUnmodelled } from "./strict.mjs";
import { createElement, expandObject } from "./utils.mjs";

/** A form that updates its document on submit, and whose fields are disabled for a user who is not an owner. */
class DocumentSheetV2 extends ApplicationV2 {
  static DEFAULT_OPTIONS = {
    classes: ["sheet"],
    tag: "form",
    viewPermission: "LIMITED",
    editPermission: "OWNER",
    form: {
      handler(_event, _form, formData) {
        return this.document.update(expandObject(formData.object));
      },
    },
  };

  get id() {
    return `${this.constructor.name}-${this.document.uuid.replaceAll(".", "-")}`;
  }

  get document() {
    return this.options.document;
  }

  get title() {
    return this.document.name;
  }

  get isVisible() {
    return this.document.testUserPermission(game.user, this.options.viewPermission);
  }

  get isEditable() {
    return this.document.testUserPermission(game.user, this.options.editPermission);
  }

  _canRender() {
    if (!this.isVisible) ui.notifications.warn("You do not have permission to view this sheet.");
    return this.isVisible;
  }

  async _onFirstRender() {
    this.document.apps[this.id] = this;
  }

  async _onRender() {
    if (!this.isEditable) this._toggleDisabled(true);
  }

  _toggleDisabled(disabled) {
    for (const control of this.element.querySelectorAll(".window-content :is(button, input, select, textarea)")) {
      control.disabled = disabled;
    }
  }

  _onClose() {
    delete this.document.apps[this.id];
  }
}

/** The base class of actor sheets. The names of its hooks are derived from the class name. */
export class ActorSheetV2 extends DocumentSheetV2 {
  static DEFAULT_OPTIONS = { position: { width: 600 } };

  get actor() {
    return this.document;
  }
}

/** Return a subclass of `Base` that is the sheet of a system with no package. Only its header matters. */
function defineBuiltInSheet(Base) {
  return class BuiltInSheet extends Base {
    static DEFAULT_OPTIONS = { classes: ["actor"], position: { width: 360, left: 240, top: 20 } };

    _renderHTML() {
      return createElement("p", {}, `The ${game.system.id} sheet of ${this.document.name}.`);
    }

    _replaceHTML(body, content) {
      content.replaceChildren(body);
    }
  };
}

/** A sheet that predates ApplicationV2. It reuses that window, but has its own hook and no header controls. */
class LegacySheet extends defineBuiltInSheet(DocumentSheetV2) {
  get actor() {
    return this.document;
  }

  async _onFirstRender() {
    await super._onFirstRender();
    const buttons = [];
    Hooks.callAll("getActorSheetHeaderButtons", this, buttons);
    const links = buttons.map((button) => {
      assertKnownKeys("a header button", button, ["label", "class", "icon", "onclick", "tooltip"]);
      const properties = { className: `header-button ${button.class}`, onclick: button.onclick };
      return createElement("a", properties, game.i18n.localize(button.label));
    });
    this.element.querySelector("[data-action=toggleControls]").replaceWith(...links);
  }
}

/** The registered Actor sheets, oldest first. */
const registrations = [];

export const DocumentSheetConfig = createStrictProxy("DocumentSheetConfig", {
  registerSheet(documentClass, scope, sheetClass, options = {}) {
    assertKnownKeys("registerSheet", options, ["label", "types", "makeDefault"]);
    if (documentClass.documentName !== "Actor") throwUnmodelled(`sheets of ${documentClass.documentName}`);
    if (!(sheetClass.prototype instanceof DocumentSheetV2)) throw new Error("A sheet must extend DocumentSheetV2.");
    const id = `${scope}.${sheetClass.name}`;
    registrations.push({ id, sheetClass, label: id, types: game.documentTypes.Actor, ...options });
  },
});

const listSheets = (actor) => registrations.filter(({ types }) => types.includes(actor.type));

/** Return the sheet class chosen for `actor`, or else the default of its type. v14 has no default of its own. */
export function getSheetClass(actor) {
  const sheets = listSheets(actor);
  const chosen = sheets.find(({ id }) => id === actor.getFlag("core", "sheetClass"));
  return (chosen ?? sheets.findLast(({ makeDefault }) => makeDefault) ?? sheets.at(-1))?.sheetClass;
}

/** Store the sheet whose localized label is `label` as the choice for `actor`. */
export async function chooseSheet(actor, label) {
  const sheet = listSheets(actor).find((registration) => game.i18n.localize(registration.label) === label);
  if (!sheet) throw new Error(`No sheet of the type ${actor.type} has the label "${label}".`);
  await actor.setFlag("core", "sheetClass", sheet.id);
}

/** Register the default sheet of a system that has no package. */
export function registerBuiltInSheet(isLegacy) {
  const Sheet = isLegacy ? LegacySheet : defineBuiltInSheet(ActorSheetV2);
  DocumentSheetConfig.registerSheet(Actor, game.system.id, Sheet, { label: "System sheet", makeDefault: true });
}
