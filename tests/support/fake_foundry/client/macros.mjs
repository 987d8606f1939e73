import { Document } from "./document.mjs";

const AsyncFunction = (async () => {}).constructor;

/** A script macro. */
export class Macro extends Document {
  static documentName = "Macro";

  get author() {
    return game.users.get(this._source.author) ?? null;
  }

  get hasPlayerOwner() {
    return game.users.some((user) => !user.isGM && this.testUserPermission(user, "OWNER"));
  }

  execute() {
    return new AsyncFunction(this.command)();
  }
}
