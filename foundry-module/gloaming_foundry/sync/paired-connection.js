/** The direct connection from a paired Foundry tab to the daemon. */

/** @import { DaemonResponse, FoundryRequest } from "../client/local-types.js" */
import { DaemonConnection } from "../client/connection.js";
import { translateKey } from "../foundry/i18n.js";
import { getClientInfo } from "../foundry/lifecycle.js";
import { getCurrentUser } from "../foundry/users.js";

/** Return the address and token in `pairing`, the output of `gloam pair`, or null if it has another format. */
export function parsePairing(/** @type {string} */ pairing) {
  const [, address, token] = pairing.trim().match(/^(\S+?)\/?\?token=(\w+)$/) ?? [];
  return token ? { address, token } : null;
}

/** A connection that identifies its Foundry world in the handshake, and tracks the daemon's clock. */
export class PairedConnection extends DaemonConnection {
  /**
   * The daemon's clock minus this browser's, in seconds. It comes from the least delayed frame, so it is a lower bound.
   */
  #clockOffset = Number.NEGATIVE_INFINITY;

  /** Create a connection to the address in `pairing`, which authenticates with its token. */
  constructor(/** @type {{address: string, token: string}} */ pairing) {
    super({
      ...pairing,
      translate: translateKey,
      hello: () => ({ foundry: { ...getClientInfo(), user: getCurrentUser() } }),
    });
    const observeClock = (/** @type {{sent_at: number}} */ { sent_at }) => {
      this.#clockOffset = Math.max(this.#clockOffset, sent_at - Date.now() / 1000);
    };
    this.on("welcome", () => {
      this.#clockOffset = Number.NEGATIVE_INFINITY;
    });
    this.on("survey", observeClock);
    this.on("sync", observeClock);
  }

  /**
   * Return a lower bound of the daemon's clock, in seconds since 1970. Only the lease holder receives its timestamps.
   */
  estimateTime() {
    return Date.now() / 1000 + this.#clockOffset;
  }

  /**
   * Send the Foundry-specific `frame` as a request, and return its response.
   * @param {FoundryRequest} frame
   * @returns {Promise<DaemonResponse>}
   */
  requestFrame(frame) {
    return this.sendRequest(/** @type {any} */ (undefined), { ...frame });
  }
}
