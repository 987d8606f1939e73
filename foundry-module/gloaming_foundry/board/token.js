/** Token storage for the board page. */

const STORAGE_KEY = "gloaming.token";

/** Return the token in `text` if it is a link from `gloam pair`, or else the trimmed `text`. */
export function parseToken(/** @type {string} */ text) {
  return /token=([\w-]+)/.exec(text)?.[1] ?? text.trim();
}

/**
 * Return the token from the URL or from storage, or "". A token in the URL is removed from the address bar at once,
 * since the page may be on a projector.
 */
export function loadToken() {
  if (location.hash.includes("token=")) {
    storeTabToken(parseToken(location.hash));
    history.replaceState(null, "", location.pathname);
  }
  return sessionStorage.getItem(STORAGE_KEY) ?? localStorage.getItem(STORAGE_KEY) ?? "";
}

/** Store `token` for this tab only. */
export function storeTabToken(/** @type {string} */ token) {
  sessionStorage.setItem(STORAGE_KEY, token);
}

/** Store `token` for all tabs. Never pass the GM's token, or a new tab would show secrets. */
export function storeBrowserToken(/** @type {string} */ token) {
  localStorage.setItem(STORAGE_KEY, token);
}

/** Remove `token` from the tab's and the browser's storage. */
export function deleteToken(/** @type {string} */ token) {
  for (const storage of [sessionStorage, localStorage]) {
    if (storage.getItem(STORAGE_KEY) === token) storage.removeItem(STORAGE_KEY);
  }
}
