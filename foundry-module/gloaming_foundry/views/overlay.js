/** Dialogs and popovers. They are in the browser's top layer, so no window or scrolling area clips them. */

import { createElement } from "./dom.js";

/** In pixels, between a popover and its anchor or the edge of the viewport. */
const POPOVER_MARGIN = 6;

/**
 * Append `overlay` to `host`, where renders preserve it. Its key events reach neither Foundry's shortcuts nor a form.
 * @param {HTMLElement} overlay
 * @param {Element} host
 */
function attachOverlay(overlay, host) {
  overlay.classList.add("gloaming");
  overlay.toggleAttribute("data-overlay", true);
  for (const type of ["keydown", "change", "submit"]) {
    overlay.addEventListener(type, (event) => event.stopPropagation());
  }
  host.append(overlay);
}

/** Return the element whose theme and lifetime an overlay of `opener` shares: its window, or else the page. */
function findHost(/** @type {Element} */ opener) {
  return opener.closest("[data-overlay-host]") ?? opener.ownerDocument.body;
}

/**
 * Create the modal dialog of `opener`, and close any other. The caller fills it and calls `showModal`.
 * @param {HTMLElement} opener Receives the focus when the dialog closes.
 * @param {() => void} onClose
 */
export function createDialog(opener, onClose) {
  const [host, view] = [findHost(opener), opener.closest("[data-view]")];
  for (const other of opener.ownerDocument.querySelectorAll("dialog.gl-dialog")) {
    /** @type {HTMLDialogElement} */ (other).close();
  }
  const dialog = createElement("dialog.dialog");
  dialog.addEventListener("close", () => {
    dialog.remove();
    onClose();
    // The browser restores the focus to `opener`, unless the command has removed it.
    if (!opener.isConnected && view?.isConnected) /** @type {HTMLElement} */ (view).focus({ preventScroll: true });
  });
  attachOverlay(dialog, host);
  return dialog;
}

/**
 * Show `popover` beside `anchor` until the user dismisses it, and return the function that closes it.
 * @param {HTMLElement} popover
 * @param {HTMLElement} anchor
 * @param {() => void} onClose
 */
export function showPopover(popover, anchor, onClose) {
  const ownerWindow = anchor.ownerDocument.defaultView ?? window;
  const listeners = new AbortController();
  const resizeObserver = new ResizeObserver(() => positionPopover(popover, anchor));

  function closePopover() {
    if (listeners.signal.aborted) return;
    listeners.abort();
    resizeObserver.disconnect();
    if (popover.contains(anchor.ownerDocument.activeElement)) anchor.focus({ preventScroll: true });
    popover.remove();
    onClose();
  }

  const listenerOptions = { capture: true, signal: listeners.signal };
  popover.popover = "auto";
  attachOverlay(popover, anchor.closest("[data-view]") ?? findHost(anchor));
  popover.addEventListener("toggle", (event) => event.newState === "closed" && closePopover(), listenerOptions);
  ownerWindow.addEventListener("scroll", () => positionPopover(popover, anchor), listenerOptions);
  popover.showPopover();
  positionPopover(popover, anchor);
  resizeObserver.observe(popover);
  return closePopover;
}

/** Move `popover` below `anchor`, or above it if there is more room, and within the viewport. */
function positionPopover(/** @type {HTMLElement} */ popover, /** @type {HTMLElement} */ anchor) {
  if (!anchor.isConnected) return;
  const { clientWidth, clientHeight } = anchor.ownerDocument.documentElement;
  const [box, { width, height }] = [anchor.getBoundingClientRect(), popover.getBoundingClientRect()];
  const fitsBelow = box.bottom + height + 2 * POPOVER_MARGIN <= clientHeight || box.top < clientHeight - box.bottom;
  const clampOffset = (/** @type {number} */ offset, /** @type {number} */ max) =>
    `${Math.max(POPOVER_MARGIN, Math.min(offset, max - POPOVER_MARGIN))}px`;
  const top = fitsBelow ? box.bottom + POPOVER_MARGIN : box.top - height - POPOVER_MARGIN;
  const left = box.left + box.width / 2 > clientWidth / 2 ? box.right - width : box.left;
  popover.style.setProperty("--top", clampOffset(top, clientHeight - height));
  popover.style.setProperty("--left", clampOffset(left, clientWidth - width));
}
