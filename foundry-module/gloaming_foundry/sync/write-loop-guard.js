/** Detection of write loops. */

const MAX_ATTEMPTS = 5;
const RESET_MS = 2000;

/** Stops the write loop that occurs when another module reverts each of this module's updates. */
export class WriteLoopGuard {
  /** @type {Map<string, {content: string, attemptCount: number, timestamp: number}>} */
  #lastAttempts = new Map();

  /** Record a write of `desiredValue` to `key`. Return false after MAX_ATTEMPTS equal writes under RESET_MS apart. */
  recordAttempt(/** @type {string} */ key, /** @type {unknown} */ desiredValue) {
    const [lastAttempt, content, timestamp] = [
      this.#lastAttempts.get(key),
      JSON.stringify(desiredValue),
      performance.now(),
    ];
    const attemptCount =
      lastAttempt?.content === content && timestamp - lastAttempt.timestamp < RESET_MS
        ? lastAttempt.attemptCount + 1
        : 1;
    this.#lastAttempts.set(key, { content, attemptCount, timestamp });
    return attemptCount <= MAX_ATTEMPTS;
  }
}
