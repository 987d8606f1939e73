import { Roll } from "./dice.mjs";
import { Document } from "./document.mjs";
import { Hooks } from "./hooks.mjs";
import { cleanHTML, createElement } from "./utils.mjs";

/** A chat message. Every client receives it, even if it is a whisper. */
export class ChatMessage extends Document {
  static documentName = "ChatMessage";

  static _clean(data, action) {
    if (action === "create") {
      data.author ??= game.user.id;
      data.timestamp ??= Date.now();
    }
    if (data.content) data.content = cleanHTML(data.content);
    if (data.whisper) data.whisper = data.whisper.map((user) => user.id ?? user);
    if (data.rolls) data.rolls = data.rolls.map((roll) => (typeof roll === "string" ? roll : JSON.stringify(roll)));
    // biome-ignore lint/complexity/noThisInStatic: the parent's check needs this subclass.
    return super._clean(data, action);
  }

  static getSpeaker({ actor, token = actor?.token, alias } = {}) {
    return {
      scene: token?.parent.id ?? canvas.scene?.id ?? null,
      token: token?.id ?? null,
      actor: (actor ?? token?.actor)?.id ?? null,
      alias: alias ?? token?.name ?? actor?.name ?? game.user.name,
    };
  }

  static getWhisperRecipients(name) {
    return game.users.filter((user) => (name.toUpperCase() === "GM" ? user.isGM : user.name === name));
  }

  get author() {
    return game.users.get(this._source.author) ?? null;
  }

  /** The actor of the speaker's token if that token exists, and otherwise the speaker's world actor. */
  get speakerActor() {
    const { scene, token, actor } = this.speaker;
    return game.scenes.get(scene)?.tokens.get(token)?.actor ?? game.actors.get(actor) ?? null;
  }

  get alias() {
    return this.speaker.alias ?? this.author?.name ?? "";
  }

  get isAuthor() {
    return this.author === game.user;
  }

  get rolls() {
    return this._source.rolls.map(Roll.fromJSON);
  }

  get isRoll() {
    return this._source.rolls.length > 0;
  }

  /** A private roll is visible to every user, although its content is not. */
  get visible() {
    return this.isRoll || this.isContentVisible;
  }

  get isContentVisible() {
    return !this.whisper.length || this.whisper.includes(game.user.id) || (this.isAuthor && !this.blind);
  }

  testUserPermission(user) {
    return user.isGM || user === this.author;
  }

  _onWrite(action) {
    if (action === "delete") findMessageElement(this)?.remove();
    else showMessage(this);
  }
}

const log = document.querySelector("#chat .chat-log");
const findMessageElement = (message) => log.querySelector(`[data-message-id="${message.id}"]`);

/** Render `message` into the chat log as a new element, which discards the listeners of an earlier render. */
export function showMessage(message) {
  if (!message.visible) return findMessageElement(message)?.remove();
  const isReadable = message.isContentVisible;
  const content = createElement("div", {
    className: "message-content",
    innerHTML: isReadable ? message.content : "???",
  });
  // Rolls are rendered only if the message content has no elements of its own.
  if (isReadable && message.isRoll && !content.childElementCount) {
    const renderRoll = ({ formula, total }) =>
      createElement("div", { className: "dice-roll" }, `${formula} = ${total}`);
    content.replaceChildren(...message.rolls.map(renderRoll));
  }
  const header = createElement(
    "header",
    { className: "message-header" },
    createElement("h4", { className: "message-sender" }, message.alias),
    createElement("span", { className: "flavor-text", innerHTML: isReadable ? cleanHTML(message.flavor) : "" }),
  );
  const className = `chat-message message flexcol${message.whisper.length ? " whisper" : ""}`;
  const html = createElement("li", { className, dataset: { messageId: message.id } }, header, content);
  Hooks.callAll("renderChatMessageHTML", message, html, { message: message.toObject() });
  if (findMessageElement(message)) return findMessageElement(message).replaceWith(html);
  log.append(html);
}

export const chatLog = { element: log.parentElement, updateMessage: async (message) => showMessage(message) };
