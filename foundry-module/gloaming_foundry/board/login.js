/** The board's login form. */

/** @import { Context } from "../views/types.js" */
import { createElement, createViewRoot, getViewText } from "../views/dom.js";
import { parseToken } from "./token.js";

/**
 * Render the form that is shown without a valid token. Submitting it passes the token to `logIn`.
 * @param {Pick<Context, "translate">} context
 * @param {(token: string) => void} logIn
 * @param {string} [errorMessage] Why the previous token was rejected.
 */
export function renderLogin(context, logIn, errorMessage = "") {
  function handleSubmit(/** @type {SubmitEvent & {currentTarget: HTMLFormElement}} */ event) {
    event.preventDefault();
    logIn(parseToken(String(new FormData(event.currentTarget).get("token"))));
  }

  const commands = { Gm: "gloam pair --board", Table: "gloam pair --table", Player: "gloam pair --player WHO" };
  return createViewRoot(
    "door",
    createElement("img", { src: "/board/icon.svg", alt: "", width: 56, height: 56 }),
    createElement("h1", {}, "Gloaming"),
    errorMessage && createElement("p.offline", { role: "alert" }, errorMessage),
    createElement("p", {}, getViewText(context, "Board.Door.About")),
    Object.entries(commands).map(([role, command]) =>
      createElement(
        "p.command",
        {},
        createElement("code", {}, command),
        createElement("span.hint", {}, getViewText(context, `Board.Door.${role}`)),
      ),
    ),
    createElement(
      "form.field",
      { onsubmit: handleSubmit },
      createElement("label", { for: "token" }, getViewText(context, "Board.Door.Paste")),
      createElement("input", { id: "token", name: "token", type: "password", required: true, autocomplete: "off" }),
      createElement("button.button.primary", { type: "submit" }, getViewText(context, "Board.Door.Enter")),
    ),
  );
}
