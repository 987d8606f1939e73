import { Collection } from "./collection.mjs";
import { Document } from "./document.mjs";
import { Hooks } from "./hooks.mjs";

export const ROLES = { NONE: 0, PLAYER: 1, TRUSTED: 2, ASSISTANT: 3, GAMEMASTER: 4 };

/** A user of the world. `active` is true while the user has a connected tab. */
export class User extends Document {
  static documentName = "User";
  active = false;

  get isGM() {
    return this.role >= ROLES.ASSISTANT;
  }

  get isSelf() {
    return this.id === game.userId;
  }

  get isActiveGM() {
    return this === game.users.activeGM;
  }

  get character() {
    return game.actors.get(this._source.character) ?? null;
  }
}

/** The world's collection of users. */
export class Users extends Collection {
  get players() {
    return this.filter((user) => !user.isGM);
  }

  get activeGM() {
    const connectedGms = this.filter((user) => user.active && user.isGM);
    return connectedGms.sort((a, b) => b.role - a.role || a.id.localeCompare(b.id))[0] ?? null;
  }
}

/** Handle a presence frame, sent when the first tab of `userId` connects or the last one disconnects. */
export function receivePresence({ userId, active }) {
  const user = game.users.get(userId);
  user.active = active;
  Hooks.callAll("userConnected", user, active);
}
