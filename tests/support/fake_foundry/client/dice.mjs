import { createStrictProxy, makeClassStrict, throwUnmodelled } from "./strict.mjs";

const sumNumbers = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Return a strict term for the serialized `data`. Throws unless it is evaluated and of a modelled class. */
function readTerm(data) {
  if (!["Die", "FateDie", "NumericTerm", "OperatorTerm"].includes(data.class))
    throwUnmodelled(`the term ${data.class}`);
  if (data.evaluated !== true) throw new Error("Each term of an evaluated Roll must be evaluated too.");
  const faces = data.results?.filter(({ active }) => active).map(({ result }) => result);
  return createStrictProxy(data.class, { ...data, total: faces ? sumNumbers(faces) : (data.number ?? data.operator) });
}

/** A roll that was evaluated elsewhere. The fake rolls no dice. */
export class Roll {
  #data;

  constructor(data) {
    if (typeof data !== "object") throwUnmodelled("rolling a formula");
    if (data.class !== "Roll" || data.evaluated !== true) throwUnmodelled("a roll other than an evaluated Roll");
    if (typeof data.formula !== "string" || !Number.isFinite(data.total)) {
      throw new Error("A Roll needs a formula and a total.");
    }
    this.#data = structuredClone(data);
    this.terms = data.terms.map(readTerm);
    this.dice = this.terms.filter((term) => "results" in term);
    this.formula = data.formula;
    this.total = data.total;
    this.options = data.options ?? {};
  }

  static fromData = (data) => new Roll(data);

  static fromJSON = (json) => new Roll(JSON.parse(json));

  toJSON() {
    return structuredClone(this.#data);
  }
}

makeClassStrict(Roll);
