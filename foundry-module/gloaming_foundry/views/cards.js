/** Cards and tiles: the widgets that a user presses to roll or invoke what they show. */

/** @import { ButtonAction } from "../client/local-types.js" */
/** @import { Card } from "../client/types.js" */
/** @import { Context } from "./types.js" */
import { canUseAction } from "./action-state.js";
import { renderActionButton } from "./actions.js";
import { createElement, getViewText } from "./dom.js";
import { renderActionRow, renderMenuButton } from "./menu.js";

/** A card with more tokens shows one, and their count. */
const MAX_TOKEN_COUNT = 5;

/**
 * Render a tile that presses `action`, or only shows its texts if the user may not.
 * @param {{title: string, value: string, caption?: string}} texts
 * @param {ButtonAction} action
 * @param {Context} context
 */
export function renderTile({ title, value, caption }, action, context) {
  const content = [
    createElement("span.title", {}, title),
    createElement("span.value", {}, value),
    caption && createElement("small.hint", {}, caption),
  ];
  if (!canUseAction(action, context)) return createElement("div.tile", { key: title }, content);
  // An action that is named after its tile, such as "Charm", is submitted as "Roll Charm".
  const submitLabel = action.label === title ? `${context.state.forms[action.verb]?.label} ${title}` : action.label;
  // The accessible name is the visible text, so that a user of speech input can say it.
  const attributes = { "aria-label": null };
  return renderActionButton(action, context, { variant: "tile", content, attributes, title: submitLabel, submitLabel });
}

/** Render `card`. Pressing its face uses its primary action, or opens its menu if it has only rare ones. */
export function renderCard(/** @type {Card} */ card, /** @type {Context} */ context) {
  const actions = (card.actions ?? []).filter((action) => canUseAction(action, context));
  const primaryAction = actions.find(({ prominence }) => prominence === "primary");
  const hasButtons = !primaryAction && actions.some(({ prominence }) => prominence !== "rare");
  const buildSettings = (/** @type {ButtonAction} */ action) => ({ title: `${action.label} · ${card.title}` });
  const menuItems = actions
    .filter((action) => !hasButtons && action !== primaryAction)
    .map((action) => ({ action, settings: buildSettings(action) }));
  const menuLabel = getViewText(context, "Menu.MoreFor", { name: card.title });
  const face = [
    createElement("span.top", {}, createElement("span.title", {}, card.title), renderTokens(card.tokens ?? 0, context)),
    card.text && createElement("span.text", {}, card.text),
    (card.tags || primaryAction) &&
      createElement(
        "span.meta",
        {},
        createElement("span.hint", {}, card.tags?.join(" · ")),
        primaryAction &&
          createElement("span.cue", {}, [primaryAction.label, primaryAction.detail].filter(Boolean).join(" · ")),
      ),
  ];
  const primaryButton =
    primaryAction &&
    renderActionButton(primaryAction, context, {
      ...buildSettings(primaryAction),
      variant: "face",
      content: face,
      attributes: { "aria-label": null, "data-label": `${primaryAction.label} ${card.title}` },
    });
  return createElement(
    "article.card",
    { key: card.title, "aria-label": card.title, "data-dimmed": card.dimmed, "data-secret": card.secret },
    primaryButton ??
      renderMenuButton(menuLabel, [menuItems], context, {
        variant: "face",
        content: face,
        attributes: { "aria-label": null },
      }) ??
      createElement("div.face", {}, face),
    primaryButton && renderMenuButton(menuLabel, [menuItems], context),
    hasButtons && renderActionRow(actions, context),
  );
}

function renderTokens(/** @type {number} */ count, /** @type {Context} */ context) {
  if (!count) return null;
  const description = getViewText(context, "Tokens", { count });
  return createElement(
    "span.tokens",
    { role: "img", "aria-label": description, title: description },
    count > MAX_TOKEN_COUNT
      ? [createElement("span.token"), `×${count}`]
      : Array.from({ length: count }, () => createElement("span.token")),
  );
}
