import { ApplicationV2 } from "./application.mjs";
import { FormDataExtended } from "./form-data.mjs";
import { cleanHTML, createElement } from "./utils.mjs";

/** A dialog with buttons. Its static methods resolve with the user's choice. */
export class DialogV2 extends ApplicationV2 {
  static DEFAULT_OPTIONS = { id: "dialog-{id}", classes: ["dialog"], tag: "dialog" };

  /** An element is kept only as its markup, so listeners belong in the `render` callback. */
  _initializeApplicationOptions({ content = "", ...options }) {
    if (!options.buttons?.length) throw new Error("You must define at least one entry in config.buttons");
    if (typeof content !== "string" && (content.tagName !== "DIV" || content.attributes.length)) {
      throw new Error("config.content must be a string, or a <div> with no attributes");
    }
    const markup = typeof content === "string" ? cleanHTML(content) : content.innerHTML;
    return super._initializeApplicationOptions({ ...options, content: markup });
  }

  _renderHTML() {
    const buttons = this.options.buttons.map(({ action, label, default: autofocus = false, disabled = false }) =>
      createElement("button", { type: "submit", autofocus, disabled, dataset: { action } }, game.i18n.localize(label)),
    );
    return createElement(
      "form",
      { className: "dialog-form standard-form", onsubmit: (event) => this.#submit(event) },
      createElement("div", { className: "dialog-content standard-form", innerHTML: this.options.content }),
      createElement("footer", { className: "form-footer" }, ...buttons),
    );
  }

  _replaceHTML(form, content) {
    content.replaceChildren(form);
  }

  _insertElement(root) {
    super._insertElement(root);
    if (this.options.modal) root.showModal();
    else root.show();
  }

  async _onRender() {
    this.options.render?.(new Event("render"), this);
  }

  _onClose() {
    this.options.close?.(new Event("close"), this);
  }

  async #submit(event) {
    event.preventDefault();
    const { action, callback } = this.options.buttons.find(
      (button) => button.action === event.submitter.dataset.action,
    );
    // If the callback returns nothing, the result is the button's action.
    const result = (await callback?.(event, event.submitter, this)) ?? action;
    await this.options.submit?.(result, this);
    await this.close({ submitted: true });
  }

  static wait({ rejectClose = false, ...options }) {
    return new Promise((resolve, reject) => {
      const submit = async (result, dialog) => {
        await options.submit?.(result, dialog);
        resolve(result);
      };
      const close = (event, dialog) => {
        const result = options.close?.(event, dialog);
        if (rejectClose) reject(new Error("Dialog was dismissed without pressing a button."));
        else resolve(result ?? null);
      };
      new DialogV2({ ...options, submit, close }).render({ force: true }).catch(reject);
    });
  }

  static confirm({ yes, no, buttons = [], ...options }) {
    const defaultButtons = [
      { action: "yes", label: "Yes", callback: () => true, ...yes },
      { action: "no", label: "No", default: true, callback: () => false, ...no },
    ];
    return DialogV2.wait({ position: { width: 400 }, ...options, buttons: [...defaultButtons, ...buttons] });
  }

  static prompt({ ok, buttons = [], ...options }) {
    const okButton = { action: "ok", label: "Confirm", default: true, ...ok };
    return DialogV2.wait({ position: { width: 400 }, ...options, buttons: [okButton, ...buttons] });
  }

  static input({ ok, ...options }) {
    const callback = (_event, button) => new FormDataExtended(button.form).object;
    return DialogV2.prompt({ ...options, ok: { callback, ...ok } });
  }
}
