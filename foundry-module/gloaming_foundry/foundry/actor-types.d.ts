/** What the module stores on an actor. */

import type { DesiredActorState } from "../client/foundry-types.js";
import type { ActorView } from "../client/types.js";

/** The decoded JSON of an actor's `flags.gloaming.state`. The schema describes it only as a string. */
export interface ActorFlag {
  uuid: string;
  /** The id of the linked character. */
  id: string;
  /** Null for an NPC that has not been revealed. */
  view: ActorView | null;
  /** The fields that `[mirror]` covers for this actor, including those of the table state. */
  mirrored?: string[];
  /** The merge base: the value written at each mirrored path. */
  written?: Record<string, number>;
  signature?: string;
}

/** The state that the reconciler writes to one actor. */
export interface ActorTarget extends DesiredActorState {
  /** Set by the tab after the daemon has rejected a rename. */
  forcesName?: boolean;
}
