/** Notifications of open offers. */

/** @import { SyncController } from "./controller.js" */
import { getModuleText, showNotification } from "../foundry/i18n.js";

/** Notify a player of each open offer for their characters: when it is made, and again after a reload. */
export function watchOffers(/** @type {SyncController} */ controller) {
  const notifiedOfferIds = new Set();
  controller.store.addListener((frame) => {
    const context = controller.createHostContext();
    for (const actor of context.isGm ? [] : (frame?.actors ?? [])) {
      for (const offer of actor.offers ?? []) {
        const offerId = offer.actions?.[0]?.preset?.offer;
        if (notifiedOfferIds.has(offerId) || !context.ownsActor(actor.id)) continue;
        notifiedOfferIds.add(offerId);
        showNotification(getModuleText("Offer", { title: offer.title, text: offer.text ?? "" }), "info");
      }
    }
  });
}
