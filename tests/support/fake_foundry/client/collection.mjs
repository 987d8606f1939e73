import { makeClassStrict } from "./strict.mjs";

/** A Map that iterates over its values, as Foundry's does. */
export class Collection extends Map {
  [Symbol.iterator]() {
    return this.values();
  }

  get contents() {
    return [...this.values()];
  }

  getName(name) {
    return this.find((entry) => entry.name === name);
  }

  find(predicate) {
    return this.contents.find(predicate);
  }

  filter(predicate) {
    return this.contents.filter(predicate);
  }

  map(transform) {
    return this.contents.map(transform);
  }

  some(predicate) {
    return this.contents.some(predicate);
  }
}

makeClassStrict(Collection);
