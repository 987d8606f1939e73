import { ApplicationV2 } from "./application.mjs";
import { Collection } from "./collection.mjs";
import { Document, fromUuidSync } from "./document.mjs";
import { Hooks } from "./hooks.mjs";
import { createStrictProxy, makeClassStrict } from "./strict.mjs";
import { createElement } from "./utils.mjs";

const controlled = new Set();

/** A scene, which contains tokens. */
export class Scene extends Document {
  static documentName = "Scene";

  /** A write to a token does not resend its scene, so the scene's source reads its tokens on demand. */
  _initialize(source) {
    super._initialize(source);
    const get = () => this.tokens.map((token) => token._source);
    this._source = Object.defineProperty({ ...source }, "tokens", { get, enumerable: true });
  }

  _onWrite(action) {
    if (action === "delete") for (const token of this.tokens) token._onWrite(action);
    drawCanvas();
  }
}

/** The world's collection of scenes. */
export class Scenes extends Collection {
  get active() {
    return this.find((scene) => scene.active);
  }

  get viewed() {
    return canvas.scene ?? undefined;
  }
}

/** A combat encounter. */
export class Combat extends Document {
  static documentName = "Combat";

  get started() {
    return this.round > 0;
  }
}

/** The placeable object on the canvas, as opposed to its TokenDocument. */
export class Token {
  constructor(document) {
    this.document = document;
  }

  get id() {
    return this.document.id;
  }

  get name() {
    return this.document.name;
  }

  get actor() {
    return this.document.actor;
  }

  get controlled() {
    return controlled.has(this);
  }

  control({ releaseOthers = true } = {}) {
    if (!this.document.isOwner) return false;
    if (releaseOthers) for (const other of controlled) if (other !== this) other.release();
    if (!this.controlled) {
      controlled.add(this);
      Hooks.callAll("controlToken", this, true);
    }
    return true;
  }

  release() {
    if (controlled.delete(this)) Hooks.callAll("controlToken", this, false);
  }
}

makeClassStrict(Token);

class TokenHUD extends ApplicationV2 {
  static DEFAULT_OPTIONS = {
    id: "token-hud",
    tag: "form",
    classes: ["placeable-hud"],
    window: { frame: false, positioned: false },
  };
  object = null;

  get document() {
    return this.object?.document;
  }

  async bind(token) {
    if (!token.document.isOwner) throw new Error("Only a token's owner can open its HUD.");
    this.object = token;
    await this.render({ force: true });
  }

  _renderHTML() {
    const columns = ["left", "middle", "right"].map((side) => createElement("div", { className: `col ${side}` }));
    for (const name of ["bar2", "bar1"]) {
      const bar = this.document.getBarAttribute(name);
      const onchange = (event) => this.#submitBar(bar, event.target.value);
      if (bar) columns[1].append(createElement("input", { name, value: bar.value, disabled: !bar.editable, onchange }));
    }
    return columns;
  }

  #submitBar({ attribute, type }, text) {
    return this.document.actor.modifyTokenAttribute(attribute, Number(text), /^[+-]/.test(text), type === "bar");
  }

  _replaceHTML(columns, content) {
    content.replaceChildren(...columns);
  }
}

const tokens = createStrictProxy("canvas.tokens", {
  hud: new TokenHUD(),
  get controlled() {
    return [...controlled];
  },
  get placeables() {
    return canvas.scene?.tokens.map((token) => token.object) ?? [];
  },
  get: (id) => canvas.scene?.tokens.get(id)?.object,
  releaseAll() {
    for (const token of controlled) token.release();
  },
});

/** `tokens` is missing until a scene is drawn, as it is for a user who has turned the canvas off. */
export const canvas = createStrictProxy("canvas", { ready: false, scene: null, tokens: undefined });

/** Draw the active scene, which every user views. */
export function drawCanvas() {
  const scene = game.scenes.active ?? null;
  if (scene === canvas.scene) return;
  tokens.releaseAll();
  Object.assign(canvas, { scene, tokens, ready: scene !== null });
  if (scene) Hooks.callAll("canvasReady", canvas);
}

/** Open the sheet of the token's actor, if this user may view it. Return the id of the sheet's element. */
export async function doubleClickToken(uuid) {
  const { actor } = fromUuidSync(uuid).object;
  if (actor.visible) await actor.sheet.render({ force: true });
  return actor.sheet.id;
}

/** Replace the selection with the tokens at `uuids`. */
export function selectTokens(uuids) {
  tokens.releaseAll();
  for (const uuid of uuids) fromUuidSync(uuid).object.control({ releaseOthers: false });
}
