import { showContextMenu } from "./context-menu.mjs";
import { FormDataExtended } from "./form-data.mjs";
import { Hooks } from "./hooks.mjs";
import { makeClassStrict } from "./strict.mjs";
import { createElement, deepClone, mergeChanges } from "./utils.mjs";

const STATES = { ERROR: -3, CLOSING: -2, CLOSED: -1, NONE: 0, RENDERING: 1, RENDERED: 2 };
let lastId = 0;
let topZIndex = 100;

export const instances = new Map();

/** Merge `options` into `target` and return it. Arrays concatenate, objects merge, and other values are replaced. */
function mergeOptions(target, options) {
  for (const [key, value] of Object.entries(options)) {
    if (Array.isArray(value) && Array.isArray(target[key])) target[key].push(...value);
    else if (value?.constructor === Object && target[key]) mergeOptions(target[key], value);
    else target[key] = deepClone(value);
  }
  return target;
}

/** Yield `Class` and each of its superclasses, up to ApplicationV2. */
function* iterateClassChain(Class) {
  yield Class;
  if (Class !== ApplicationV2) yield* iterateClassChain(Object.getPrototypeOf(Class));
}

/** The base class of windows. A subclass must declare its fields, because reading an undeclared one throws. */
export class ApplicationV2 {
  static RENDER_STATES = STATES;
  static DEFAULT_OPTIONS = {
    id: "app-{id}",
    classes: [],
    tag: "div",
    window: { frame: true, positioned: true, title: "", icon: "", controls: [], resizable: false, contentClasses: [] },
    actions: {},
    form: { handler: undefined, submitOnChange: false, closeOnSubmit: false },
    position: { width: "auto", height: "auto" },
  };

  #element = null;
  #state = STATES.NONE;
  #queue = Promise.resolve();

  constructor(options = {}) {
    this.options = Object.freeze(this._initializeApplicationOptions(options));
    this.position = { ...this.options.position };
  }

  _initializeApplicationOptions(options) {
    const classes = [...iterateClassChain(this.constructor)]
      .reverse()
      .filter((Class) => Object.hasOwn(Class, "DEFAULT_OPTIONS"));
    const layers = [...classes.map((Class) => Class.DEFAULT_OPTIONS), options];
    return { ...layers.reduce(mergeOptions, {}), uniqueId: String(++lastId) };
  }

  get id() {
    return this.options.id.replace("{id}", this.options.uniqueId);
  }

  get title() {
    return game.i18n.localize(this.options.window.title);
  }

  get element() {
    return this.#element;
  }

  get state() {
    return this.#state;
  }

  /** False while a render is in progress, even if the window is open. */
  get rendered() {
    return this.#state === STATES.RENDERED;
  }

  async render(options = {}, rest = {}) {
    const renderOptions = typeof options === "boolean" ? { ...rest, force: options } : { ...options };
    return this.#enqueueTask(() => this.#render(renderOptions));
  }

  async close(options = {}) {
    return this.#enqueueTask(() => this.#close(options));
  }

  async #enqueueTask(task) {
    const result = this.#queue.then(task);
    this.#queue = result.catch(() => {});
    await result;
    return this;
  }

  async #render(options) {
    options.isFirstRender = this.#element === null;
    if (options.isFirstRender && !options.force) return;
    if (this._canRender(options) === false) return;
    this._configureRenderOptions(options);
    const context = await this._prepareContext(options);
    if (options.isFirstRender) await this._preFirstRender(context, options);
    await this._preRender(context, options);
    this.#state = STATES.RENDERING;
    const result = await this._renderHTML(context, options);
    this.#element ??= this.#createFrame();
    const { frame, positioned } = this.options.window;
    this._replaceHTML(result, frame ? this.#element.querySelector(".window-content") : this.#element, options);
    // A later render changes the title only when asked to.
    const title = options.window?.title ?? (options.isFirstRender ? this.title : null);
    if (frame && title !== null) this.#element.querySelector(".window-title").textContent = title;
    if (options.isFirstRender) this._insertElement(this.#element);
    instances.set(this.id, this);
    this.#state = STATES.RENDERED;
    if (positioned && (options.isFirstRender || options.position)) this.setPosition(options.position);
    if (positioned && options.force) this.bringToFront();
    if (options.isFirstRender) await this._onFirstRender(context, options);
    await this._onRender(context, options);
    this.#callHooks("render", this.#element, context, options);
  }

  async #close(options) {
    if (!this.#element) return;
    await this._preClose(options);
    this.#element.remove();
    this.#element = null;
    this.#state = STATES.CLOSED;
    instances.delete(this.id);
    this._onClose(options);
    this.#callHooks("close");
  }

  #callHooks(prefix, ...args) {
    for (const { name } of iterateClassChain(this.constructor)) Hooks.callAll(prefix + name, this, ...args);
  }

  #createFrame() {
    const { tag, classes, window } = this.options;
    const root = createElement(tag, { id: this.id, className: classes.join(" ") });
    if (window.frame) {
      const createControl = (action, ariaLabel, glyph) =>
        createElement("button", { type: "button", className: "header-control", ariaLabel, dataset: { action } }, glyph);
      const title = createElement("h1", { className: "window-title" });
      const buttons = [
        createControl("toggleControls", "Toggle Controls", "⋮"),
        createControl("close", "Close Window", "✕"),
      ];
      root.classList.add("application");
      root.append(
        createElement("header", { className: "window-header" }, title, ...buttons),
        createElement("section", { className: ["window-content", ...window.contentClasses].join(" ") }),
      );
      root.addEventListener("pointerdown", () => this.bringToFront());
    }
    root.addEventListener("click", (event) => this.#onClick(event));
    if (tag === "form") {
      root.addEventListener("submit", (event) => this.#onSubmit(event));
      root.addEventListener("change", (event) => this.options.form.submitOnChange && this.#onSubmit(event));
    }
    return root;
  }

  #onClick(event) {
    const target = event.target.closest("[data-action]");
    if (!target) return;
    const { action } = target.dataset;
    if (action === "close") return this.close();
    if (action === "toggleControls") return this.#showControls(target);
    const handler = this.options.actions[action] ?? this._onClickAction;
    (handler.handler ?? handler).call(this, event, target);
  }

  #showControls(target) {
    const controls = [...this.options.window.controls];
    this.#callHooks("getHeaderControls", controls);
    const entries = controls.map(({ action, visible, onClick, ownership: _ownership, ...entry }) => ({
      ...entry,
      visible: typeof visible === "function" ? visible.call(this) : visible,
      onClick: onClick ?? ((event) => this.options.actions[action].call(this, event, target)),
    }));
    showContextMenu(entries, target);
  }

  async #onSubmit(event) {
    event.preventDefault();
    const { handler, closeOnSubmit } = this.options.form;
    await handler?.call(this, event, this.#element, new FormDataExtended(this.#element));
    if (closeOnSubmit) await this.close({ submitted: true });
  }

  setPosition(position = {}) {
    const { style } = this.#element;
    const merged = mergeChanges(this.position, position);
    for (const side of ["width", "height"]) style[side] = merged[side] === "auto" ? "" : `${merged[side]}px`;
    merged.left ??= Math.max(0, (innerWidth - this.#element.offsetWidth) / 2);
    merged.top ??= Math.max(0, (innerHeight - this.#element.offsetHeight) / 2);
    Object.assign(style, {
      left: `${merged.left}px`,
      top: `${merged.top}px`,
      maxHeight: `${innerHeight - merged.top}px`,
    });
    return merged;
  }

  bringToFront() {
    this.#element.style.zIndex = ++topZIndex;
  }

  /** Insert `root` into the page. It replaces an existing window with the same id. */
  _insertElement(root) {
    const existing = document.getElementById(root.id);
    if (existing) existing.replaceWith(root);
    else document.body.append(root);
  }

  async _prepareContext() {
    return {};
  }

  _canRender() {}
  _configureRenderOptions() {}
  async _preFirstRender() {}
  async _preRender() {}
  async _onFirstRender() {}
  async _onRender() {}
  async _preClose() {}
  _onClose() {}
  _onClickAction() {}
}

makeClassStrict(ApplicationV2);
