/** Pagination of long lists. */

/** @import { Context } from "./types.js" */
import { createElement, getViewText } from "./dom.js";
import { useState } from "./mount.js";

const PAGE_SIZE = 50;

/**
 * Return the visible prefix of `items`, and a button that extends it or null. Render time is thus independent of the
 * campaign's size.
 * @template T
 * @param {T[]} items
 * @param {number} initialCount The number of items that are visible initially.
 * @param {string} key Identifies the list within its view.
 * @param {Context} context
 * @returns {[T[], HTMLElement | null]}
 */
export function paginateItems(items, initialCount, key, context) {
  const [visibleCount, setVisibleCount] = useState(`shown ${key}`, initialCount);
  if (!setVisibleCount || items.length <= visibleCount) return [items, null];
  const label = getViewText(context, "More", { count: items.length - visibleCount });
  return [
    items.slice(0, visibleCount),
    createElement("button.link", { type: "button", onclick: () => setVisibleCount(visibleCount + PAGE_SIZE) }, label),
  ];
}
