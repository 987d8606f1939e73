/** Chat cards as Foundry chat messages. */

/** @import { ChatCard } from "../client/foundry-types.js" */
/** @import { EntryView } from "../client/types.js" */
import { findActorRecord } from "./actor-records.js";
import { enableKeyboardNavigation } from "./keyboard.js";
import { MODULE_ID, onHook } from "./lifecycle.js";

/**
 * The cards that this tab has posted. A deleted one is not reposted, even if the daemon received no acknowledgement.
 * @type {Set<string>}
 */
const postedIds = new Set();

/** Return the speaker of `message`. A system may show the alias, and a portrait, only if there is an actor. */
function buildSpeaker(/** @type {ChatCard} */ { alias, speaker = "" }) {
  const { baseActor, token } = findActorRecord(speaker) ?? {};
  return { alias, actor: baseActor?.id ?? null, token: token?.id ?? null, scene: token?.parent?.id ?? null };
}

/** Create those of `messages` that are new, and update those whose entry has changed. A rejected write is ignored. */
export async function writeMessages(/** @type {ChatCard[]} */ messages) {
  const Messages = CONFIG.ChatMessage.documentClass;
  const buildSource = (/** @type {ChatCard} */ { id, content, flag, rolls = [] }) => ({
    _id: id,
    content,
    rolls: rolls.map((roll) => JSON.stringify(roll)),
    flags: { [MODULE_ID]: { entry: flag } },
  });
  const newMessages = messages.filter(({ id, post }) => post && !game.messages.has(id) && !postedIds.has(id));
  const staleMessages = messages.filter(
    ({ id, flag }) => (game.messages.get(id)?.getFlag(MODULE_ID, "entry") ?? flag) !== flag,
  );
  // An empty `whisper` keeps a card public, whatever message mode the GM has chosen.
  const cards = newMessages.map((message) => ({
    ...buildSource(message),
    speaker: buildSpeaker(message),
    whisper: [],
  }));
  await Promise.allSettled([
    cards.length > 0 && Messages.createDocuments(cards, { keepId: true }),
    staleMessages.length > 0 && Messages.updateDocuments(staleMessages.map(buildSource)),
  ]);
  for (const { id } of newMessages) if (game.messages.has(id)) postedIds.add(id);
}

/**
 * Call `listener` with the entry and content element of each rendered card. Only a GM's message counts as a card, since
 * authors can edit their own messages.
 */
export function onChatCardRendered(/** @type {(entry: EntryView, container: Element) => void} */ listener) {
  onHook("renderChatMessageHTML", (message, html) => {
    const [entry, container] = [message.getFlag(MODULE_ID, "entry"), html.querySelector(".message-content")];
    if (!entry || !container || !message.author?.isGM) return;
    enableKeyboardNavigation(container);
    listener(JSON.parse(entry), container);
  });
}
