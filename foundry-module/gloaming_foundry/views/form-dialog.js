/** The dialog that holds a command's form: a bottom sheet on a phone. */

/** @import { ButtonAction, DaemonResponse } from "../client/local-types.js" */
/** @import { Context, FormSettings } from "./types.js" */
import { getSubjectId, isActionWithdrawn } from "./action-state.js";
import { createElement, getViewText } from "./dom.js";
import { CommandForm } from "./form.js";
import { showMessage, showResponse } from "./notice.js";
import { createDialog } from "./overlay.js";

/** A repeated click this soon after the dialog opens belongs to the press that opened it. */
const DOUBLE_CLICK_MS = 500;

/**
 * Open the form of `action` in a modal dialog, and focus its first control.
 * @param {HTMLElement} opener Receives the focus when the dialog closes.
 * @param {ButtonAction} action
 * @param {Context} context
 * @param {FormSettings} [settings]
 */
export function openForm(opener, action, context, settings = {}) {
  const { state } = context;
  const openedAt = performance.now();
  const subjectId = action.ask?.includes("who") ? "" : getSubjectId(action);
  const dialog = createDialog(opener, () => {
    unsubscribe();
    form.unmount();
  });

  function renderHeader() {
    const title = settings.title ?? action.label;
    const name = settings.subjectName ?? state.actors.get(subjectId)?.name ?? "";
    const subjectName = title.startsWith(`${name}: `) ? "" : name;
    dialog.ariaLabel = subjectName ? `${subjectName}: ${title}` : title;
    return createElement("h2.dialog-title", {}, subjectName && createElement("span.who", {}, subjectName, ": "), title);
  }

  const form = new CommandForm(dialog, action, context, {
    ...settings,
    renderHeader,
    onClose(/** @type {DaemonResponse | null} */ response) {
      dialog.close();
      settings.onClose?.(response);
    },
    onUnapplied(response) {
      if (!dialog.open && opener.isConnected) showResponse(opener, response, action, context);
    },
  });
  const unsubscribe = context.store.addListener(() => {
    // An amended command may name an offer that it has itself answered.
    const isWithdrawn = subjectId && !settings.wrapCommand && !form.isSending && isActionWithdrawn(action, state);
    if (dialog.isConnected && !isWithdrawn) return;
    dialog.close();
    if (opener.isConnected) showMessage(opener, getViewText(context, "Form.Withdrawn"), action, context);
  });
  const handleClick = (/** @type {MouseEvent} */ event) => {
    if (event.detail > 1 && performance.now() - openedAt < DOUBLE_CLICK_MS && !form.model.isEdited) {
      event.preventDefault();
      event.stopPropagation();
    } else if (event.target === dialog && !form.model.isEdited) {
      // Only a click on the backdrop has the dialog itself as its target.
      dialog.close();
    }
  };
  dialog.addEventListener("click", handleClick, { capture: true });
  dialog.showModal();
  const firstField = dialog.querySelector(".gl-body > .gl-fields > :first-child");
  const firstControl = /** @type {HTMLInputElement} */ (
    firstField?.querySelector("[type=radio]:checked") ??
      firstField?.querySelector("[name]") ??
      dialog.querySelector("[type=submit]")
  );
  firstControl.focus();
  firstControl.select?.();
}
