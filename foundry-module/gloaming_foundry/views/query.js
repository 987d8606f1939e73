/** Queries whose responses follow the campaign's state. */

/** @import { Command, CommandOptions, DaemonResponse } from "../client/local-types.js" */
/** @import { Context } from "./types.js" */
import { useState } from "./mount.js";

/** The minimum time between a response and the next request of the same query. */
const DEFAULT_INTERVAL_MS = 100;

/**
 * Return the latest response to `request`, and send it again when it or `version` changes. Call it during a render.
 * @param {string} name Identifies the query within its view.
 * @param {[Command, CommandOptions?] | null} request Null if there is nothing to ask.
 * @param {Context} context
 * @param {{version?: number, intervalMs?: number}} [options] By default, `version` changes with every update.
 * @returns {{response: DaemonResponse | null, isCurrent: boolean}} `isCurrent` is false while a newer one is due.
 */
export function useQuery(name, request, context, options = {}) {
  const { version = context.state.version, intervalMs = DEFAULT_INTERVAL_MS } = options;
  const initialQuery = { key: "", response: /** @type {DaemonResponse | null} */ (null), isPending: false };
  const [query, setQuery] = useState(`query ${name}`, initialQuery);
  if (!request || context.offlineReason) {
    // The connection may return with no change of `version`, and an old response must not reappear.
    Object.assign(query, { key: "", response: null });
    return { response: null, isCurrent: !request };
  }
  const key = JSON.stringify([version, request]);
  if (key !== query.key && !query.isPending && setQuery) {
    query.isPending = true;
    setQuery(query);
    context.sendCommand(...request).then((response) => {
      setQuery(Object.assign(query, { key, response }));
      setTimeout(() => setQuery(Object.assign(query, { isPending: false })), intervalMs);
    });
  }
  return { response: query.response, isCurrent: key === query.key };
}
