/** The Gloaming sheet as an Actor sheet: the default in `gloaming-system`, and a choice in any other system. */

import { MountedContentMixin, WINDOW_CLASS, WINDOW_TOP } from "./application.js";
import { MODULE_ID } from "./lifecycle.js";
import { isGloamingSystem } from "./system.js";

/**
 * @typedef {object} SheetHost
 * @property {Actor} actor
 * @property {() => void} close
 * @property {() => void} refreshTitle
 *
 * @typedef {object} SheetContent
 * @property {(actor: Actor) => string} getTitle
 * @property {(content: HTMLElement, host: SheetHost) => () => void} mount Returns the function that unmounts it.
 */

/** @type {SheetContent} */
let sheetContent;

/** Foundry stores an actor's chosen sheet by class name, so renaming this class resets that choice. */
class GloamingActorSheet extends MountedContentMixin(foundry.applications.sheets.ActorSheetV2) {
  static DEFAULT_OPTIONS = {
    // The default tag is `form`, which would submit the fields of the views' forms to the actor.
    tag: "div",
    classes: [WINDOW_CLASS],
    window: { resizable: true },
    position: { width: 480, top: WINDOW_TOP },
  };

  #renderedTitle = "";

  /** The window title, which follows the linked character's name. */
  get title() {
    return sheetContent.getTitle(this.document);
  }

  /** Add the title to `options`, since a re-render updates the window's title only if its options contain one. */
  _configureRenderOptions(/** @type {{window?: object}} */ options) {
    super._configureRenderOptions(options);
    this.#renderedTitle = this.title;
    options.window = { ...options.window, title: this.#renderedTitle };
  }

  /** Mount the sheet in `content`, and return the function that unmounts it. */
  _mountContent(/** @type {HTMLElement} */ content) {
    return sheetContent.mount(content, {
      actor: this.document,
      close: () => this.close(),
      refreshTitle: () => this.title !== this.#renderedTitle && this.render(),
    });
  }

  /** Do nothing: the views decide which controls a user gets. Foundry would disable all of them below Owner. */
  _toggleDisabled() {}
}

/** The value of `flags.core.sheetClass` that chooses this sheet. */
export const SHEET_ID = `${MODULE_ID}.${GloamingActorSheet.name}`;

/** Register the sheet for every Actor type, with `content` as what it shows. Call it during `init`. */
export function registerActorSheet(/** @type {SheetContent} */ content) {
  sheetContent = content;
  const options = { label: "GLOAMING.ActorSheet.Label", makeDefault: isGloamingSystem() };
  const { DocumentSheetConfig } = foundry.applications.apps;
  DocumentSheetConfig.registerSheet(Actor, MODULE_ID, /** @type {any} */ (GloamingActorSheet), options);
}

/** Return true if `application` is a Gloaming Actor sheet. */
export function isGloamingSheet(/** @type {unknown} */ application) {
  return application instanceof GloamingActorSheet;
}

/**
 * Open or raise the Foundry sheet of `actor`, if it is the Gloaming sheet and the user may view it.
 * @param {Actor | undefined} actor
 * @returns {Promise<unknown> | undefined} The render, or undefined if nothing was opened.
 */
export function openActorSheet(actor) {
  /** @type {unknown} */
  const sheet = actor?.sheet;
  return sheet instanceof GloamingActorSheet && sheet.isVisible ? sheet.render({ force: true }) : undefined;
}
