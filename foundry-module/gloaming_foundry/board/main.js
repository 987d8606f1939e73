/** The board page's entry point. It shows the module's views to a group that does not use Foundry. */

/** @import { Translate } from "../client/local-types.js" */
/** @import { Context } from "../views/types.js" */
import { DaemonConnection } from "../client/connection.js";
import { Store } from "../client/store.js";
import { getViewText } from "../views/dom.js";
import { mountView } from "../views/mount.js";
import { renderResponse } from "../views/response.js";
import { renderLogin } from "./login.js";
import { renderPage } from "./page.js";
import { deleteToken, loadToken, storeBrowserToken, storeTabToken } from "./token.js";

const translations = await (await fetch("/lang/views.en.json")).json();

/** @type {Translate} */
function translateKey(key, data = {}) {
  const text = key.split(".").reduce((strings, name) => strings[name], translations);
  return text.replace(/{(\w+)}/g, (/** @type {string} */ _, /** @type {string} */ name) => data[name]);
}

/** Store `token` and reload the page, so that no state from the previous token remains. */
function logIn(/** @type {string} */ token) {
  storeTabToken(token);
  location.reload();
}

/** Connect to the daemon with `token`, and mount the page. */
function startBoard(/** @type {string} */ token) {
  const connection = new DaemonConnection({ address: location.origin, token, translate: translateKey });
  const store = new Store();

  /** @type {Context} */
  const context = {
    store,
    state: store.state,
    get isGm() {
      return connection.welcome?.gm ?? false;
    },
    get offlineReason() {
      return connection.offlineReason;
    },
    ownsActor: (id) => connection.welcome?.owns.includes(id) ?? false,
    sendCommand: (command, options) => connection.sendRequest(command, { ...options }),
    translate: translateKey,
    renderResponse,
  };

  function logOut() {
    deleteToken(token);
    logIn("");
  }

  connection.on("welcome", ({ gm: isGm, title }) => {
    document.title = getViewText(context, "Board.Title", { game: title });
    if (!isGm) storeBrowserToken(token);
  });
  store.followConnection(connection);
  connection.connect();
  const renderRoot = () =>
    connection.status.state === "refused"
      ? renderLogin({ translate: translateKey }, logIn, connection.offlineReason)
      : renderPage(context, connection.welcome, { logOut, isPrinting });
  let isPrinting = false;
  const { renderNow } = mountView(document.body, renderRoot, store);
  const setPrinting = (/** @type {boolean} */ value) => {
    isPrinting = value;
    renderNow();
  };
  addEventListener("beforeprint", () => setPrinting(true));
  addEventListener("afterprint", () => setPrinting(false));
  matchMedia("print").addEventListener("change", ({ matches }) => setPrinting(matches));
}

addEventListener("hashchange", () => location.reload());
const token = loadToken();
if (token) startBoard(token);
else mountView(document.body, () => renderLogin({ translate: translateKey }, logIn));
