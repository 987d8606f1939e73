/** The content of a chat card. */

/** @import { EntryView } from "../client/types.js" */
/** @import { SyncController } from "../sync/controller.js" */

import { renderEntry, renderUndoButton } from "../views/event-summary.js";
import { mountView } from "../views/mount.js";
import { createViewContext } from "./view-context.js";

/**
 * Render `entry` in `container`. A chat log may hold hundreds of cards, so one is re-rendered only if its buttons may
 * have changed.
 * @param {EntryView} entry
 * @param {Element} container
 * @param {SyncController} controller
 */
export function mountChatCard(entry, container, controller) {
  const { store } = controller;
  // A button runs with the permissions of the user who clicks it, so actions come from the daemon's log and never from
  // the message.
  const findLiveEntry = () => store.state.log.find(({ number, at }) => number === entry.number && at === entry.at);
  let liveEntry = findLiveEntry();
  const { scheduleRender } = mountView(container, () => {
    const context = createViewContext(controller);
    const card = renderEntry({ ...entry, story: { ...entry.story, actions: liveEntry?.story.actions } }, context);
    const undoButton = liveEntry && !liveEntry.corrects && renderUndoButton(liveEntry, context);
    if (undoButton) card.append(undoButton);
    return card;
  });
  if (entry.undone) return;
  // Foundry renders a message before it attaches it to the page, and calls no hook when it detaches it.
  let wasAttached = false;
  let { offlineReason } = controller;
  const unsubscribe = store.addListener(() => {
    if (wasAttached && !container.isConnected) return unsubscribe();
    wasAttached = container.isConnected;
    const [previousEntry, previousReason] = [liveEntry, offlineReason];
    [liveEntry, offlineReason] = [findLiveEntry(), controller.offlineReason];
    if (liveEntry !== previousEntry || offlineReason !== previousReason || liveEntry?.story.actions) scheduleRender();
  });
}
