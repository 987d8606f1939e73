/** Types that the controller shares with its components. */

import type { SyncStatus, TabRequest } from "../client/foundry-types.js";
import type { DaemonResponse, FoundryRequest, JsonObject } from "../client/local-types.js";
import type { Store } from "../client/store.js";
import type { PairedConnection } from "./paired-connection.js";

/** The part of `SyncController` that its components use. */
export interface TabState {
  readonly store: Store;
  readonly connection: PairedConnection | null;
  readonly syncStatus: SyncStatus | null;
  readonly hasDirectConnection: boolean;
  requestFrame(frame: FoundryRequest): Promise<DaemonResponse>;
}

/** A command envelope or a macro's command line, before the tab adds an id and a user. */
export type CommandRequest = Omit<TabRequest, "type" | "id" | "user">;

/** An item of the response to `propose`. The schema leaves a response's `value` untyped. */
export interface LinkProposal {
  uuid: string;
  name: string;
  /** The id of the character that the actor is already linked to, or "". */
  linked: string;
  /** The id of an unlinked character with the same name, or "". */
  namesake: string;
  /** Initial values for the fields of `new`. */
  prefill: JsonObject;
}
