/** The properties that `await`, JSON and the console read on any object. */
const PROBED_PROPERTIES = ["then", "toJSON"];

/** Throw an error that names `feature`, and report it so that the test fails even if the module catches it. */
export function throwUnmodelled(feature) {
  const error = new Error(`The fake Foundry does not model ${feature}.`);
  reportError(error);
  throw error;
}

/**
 * Return a proxy of `target` that throws when an unknown property is read. `name` appears in the error, and
 * `optionalKeys` read as undefined, so that a module can test for them.
 */
export function createStrictProxy(name, target, optionalKeys = []) {
  return new Proxy(target, {
    get(object, key, receiver) {
      if (typeof key === "symbol" || key in object) return Reflect.get(object, key, receiver);
      if (PROBED_PROPERTIES.includes(key) || optionalKeys.includes(key)) return undefined;
      return throwUnmodelled(
        `${name ?? (typeof receiver === "function" ? receiver : receiver.constructor).name}.${key}`,
      );
    },
  });
}

/**
 * Make unknown properties of `Class`, its subclasses and their instances throw. The proxy is at the end of the
 * prototype chain, so private fields still work.
 */
export function makeClassStrict(Class) {
  Object.setPrototypeOf(
    Class.prototype,
    createStrictProxy(null, Object.create(Object.getPrototypeOf(Class.prototype))),
  );
  // A derived class must keep its parent, which `super()` calls.
  if (Object.getPrototypeOf(Class) === Function.prototype) {
    Object.setPrototypeOf(Class, createStrictProxy(null, Object.create(Function.prototype)));
  }
}

/** Throw if `options` has a key that is not in `knownKeys`, instead of ignoring it. `name` appears in the error. */
export function assertKnownKeys(name, options, knownKeys) {
  for (const key of Object.keys(options)) if (!knownKeys.includes(key)) throwUnmodelled(`"${key}" in ${name}`);
}
