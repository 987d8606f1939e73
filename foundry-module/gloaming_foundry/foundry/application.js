/** Foundry application windows whose content is plain DOM. */

import { enableKeyboardNavigation } from "./keyboard.js";

const { ApplicationV2 } = foundry.applications.api;

/**
 * Populates a window's `content`, and may return a function to call when the window closes.
 * @typedef {(content: HTMLElement, close: () => void) => (() => void) | undefined} MountContent
 */

export const WINDOW_CLASS = "gloaming-window";
/** In pixels. A window that is centered while it is still empty would grow off the screen. */
export const WINDOW_TOP = 60;

/**
 * Return a subclass of `Base` whose content is mounted once per opening, however often Foundry renders it.
 * The subclass implements `_mountContent(content)`, which may return a function to call on close.
 * @param {any} Base ApplicationV2 or a subclass.
 * @returns {new (options: object) => any}
 */
export function MountedContentMixin(Base) {
  return class MountedApplication extends Base {
    /** @type {(() => void) | undefined} */
    #unmount;

    /** Render nothing: `_replaceHTML` mounts the content. */
    async _renderHTML() {}

    /** Mount the content in `content`, on the first render only. */
    _replaceHTML(/** @type {unknown} */ _result, /** @type {HTMLElement} */ content) {
      if (content.hasChildNodes()) return;
      enableKeyboardNavigation(content);
      content.toggleAttribute("data-overlay-host", true);
      this.#unmount = this._mountContent(content);
    }

    /** Unmount the content. */
    _onClose(/** @type {object} */ options) {
      super._onClose(options);
      this.#unmount?.();
    }
  };
}

/** @type {Map<string, ContentWindow>} */
const openWindows = new Map();

/** A window that `openWindow` opens. */
class ContentWindow extends MountedContentMixin(ApplicationV2) {
  #mountContent;

  /**
   * @param {object} options
   * @param {MountContent} mountContent
   */
  constructor(options, mountContent) {
    super(options);
    this.#mountContent = mountContent;
  }

  /** Register this window as open, and mount its content in `content`. */
  _mountContent(/** @type {HTMLElement} */ content) {
    // It may have been reopened while it was still closing.
    openWindows.set(this.id, this);
    return this.#mountContent(content, () => this.close());
  }

  /** Unregister this window, and unmount its content. */
  _onClose(/** @type {object} */ options) {
    openWindows.delete(this.id);
    super._onClose(options);
  }
}

/** Close the window that `openWindow` opened as `name`, if it is open. */
export function closeWindow(/** @type {string} */ name) {
  openWindows.get(`gloaming-${name}`)?.close();
}

/**
 * Open the window `name` and call `mountContent` with its content element, or raise it if it is already open.
 * @param {{name: string, title: string, width: number}} settings
 * @param {MountContent} mountContent
 */
export function openWindow({ name, title, width }, mountContent) {
  const id = `gloaming-${name}`;
  const options = {
    id,
    classes: [WINDOW_CLASS],
    window: { title, resizable: true },
    position: { width, top: WINDOW_TOP },
  };
  const application = openWindows.get(id) ?? new ContentWindow(options, mountContent);
  openWindows.set(id, application);
  return application.render({ force: true });
}

/** Return an application class that only calls `onLaunch`, since a settings menu must be an application. */
export function createLauncherClass(/** @type {() => void} */ onLaunch) {
  return class extends ApplicationV2 {
    /**
     * Call `onLaunch` instead of rendering.
     * @override
     */
    async render() {
      onLaunch();
      return this;
    }
  };
}
