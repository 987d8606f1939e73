/** Keeps a view up to date. Each render builds a new DOM tree, and only its differences are applied to the page. */

/** @import { Store } from "../client/store.js" */
/** @import { Child } from "./dom.js" */

const HANDLER_PROPERTIES = ["onclick", "oninput", "onchange", "onsubmit", "onkeydown", "onpointerdown"];
/** The attributes that the user, a menu or a press sets, and that a render leaves alone. */
const UNMANAGED_ATTRIBUTES = ["open", "aria-expanded", "data-pending"];
const CONTROL_SELECTOR = "button, input, select, textarea, form";

/**
 * The mount that is rendering.
 * @type {{stateByKey: Map<string, unknown>, stateVersion: number, scheduleRender: () => void} | null}
 */
let activeMount = null;
/** @type {WeakMap<Element, {inputs: unknown[], renderChildren: () => Child[]}>} */
const memosByElement = new WeakMap();

/**
 * Render a view in `container`, and again on each change of `store`, preserving overlays, typed text, focus and
 * scroll position. Return the functions `scheduleRender`, `renderNow` and `unmount`.
 * @param {Element} container
 * @param {() => Element} renderView
 * @param {Pick<Store, "addListener">} [store]
 */
export function mountView(container, renderView, store) {
  const mountState = { stateByKey: new Map(), stateVersion: 0, scheduleRender };
  /** @type {Window | null} The window from which an animation frame has been requested. */
  let scheduledWindow = null;
  let isUnmounted = false;

  function patchContainer() {
    scheduledWindow = null;
    if (isUnmounted) return;
    activeMount = mountState;
    try {
      patchChildren(container, [renderView()]);
    } finally {
      activeMount = null;
    }
  }

  /** Request a render in the next animation frame. All changes within one frame share it. */
  function scheduleRender() {
    // Foundry can detach an application into its own browser window, which runs no more frames once it is closed.
    const ownerWindow = container.ownerDocument.defaultView ?? window;
    if (scheduledWindow !== ownerWindow) ownerWindow.requestAnimationFrame(patchContainer);
    scheduledWindow = ownerWindow;
  }

  const unsubscribe = store?.addListener(scheduleRender);
  patchContainer();
  return {
    scheduleRender,
    renderNow: patchContainer,
    unmount() {
      isUnmounted = true;
      unsubscribe?.();
    },
  };
}

/**
 * Return the view-local state `key`, such as a search text, which lasts as long as the mount. Call it during a render.
 * @template T
 * @param {string} key
 * @param {T} initialValue
 * @returns {[T, ((value: T) => void) | undefined]} The value, and its setter if the view is mounted.
 */
export function useState(key, initialValue) {
  if (!activeMount) return [initialValue, undefined];
  const mountState = activeMount;
  const { stateByKey, scheduleRender } = mountState;
  return [
    stateByKey.has(key) ? /** @type {T} */ (stateByKey.get(key)) : initialValue,
    (value) => {
      // A value that was mutated in place is private to its setter's caller, so memoized children stay valid.
      if (stateByKey.get(key) !== value) mountState.stateVersion++;
      stateByKey.set(key, value);
      scheduleRender();
    },
  ];
}

/**
 * Return `element`, whose children `renderChildren` supplies only if `inputs` or the view's state have changed.
 * @param {HTMLElement} element
 * @param {unknown[]} inputs Everything that the children depend on. They are compared by identity.
 * @param {() => Child[]} renderChildren
 */
export function memoizeChildren(element, inputs, renderChildren) {
  element.toggleAttribute("data-memo", true);
  memosByElement.set(element, { inputs: [...inputs, activeMount?.stateVersion], renderChildren });
  return element;
}

/** Append the children of `element` if it is from `memoizeChildren`. */
function expandMemo(/** @type {Element} */ element) {
  const children = memosByElement.get(element)?.renderChildren() ?? [];
  element.append(.../** @type {Node[]} */ (children.filter(Boolean)));
}

/** Expand `element` and every memoized element in it, including those that an expansion adds. */
function expandAllMemos(/** @type {Element} */ element) {
  expandMemo(element);
  for (const descendant of element.querySelectorAll("[data-memo]")) expandAllMemos(descendant);
}

/**
 * Make the children of `parent` match `desiredNodes`, reusing the nodes with the same key.
 * @param {Element} parent
 * @param {Node[]} desiredNodes
 */
function patchChildren(parent, desiredNodes) {
  const currentByKey = indexByKey(
    [...parent.childNodes].filter((node) => !castToElement(node)?.hasAttribute("data-overlay")),
  );
  const desiredByKey = indexByKey(desiredNodes);
  // Removing first means that the remaining nodes need not move, which would lose the focus.
  for (const [key, node] of currentByKey) if (!desiredByKey.has(key)) parent.removeChild(node);
  let cursor = parent.firstChild;
  for (const [key, node] of desiredByKey) {
    const existingNode = currentByKey.get(key);
    const newElement = existingNode ? null : castToElement(node);
    if (existingNode) patchNode(existingNode, node);
    else if (newElement) expandAllMemos(newElement);
    if (cursor && existingNode === cursor) cursor = cursor.nextSibling;
    else parent.insertBefore(existingNode ?? node, cursor);
  }
}

/**
 * Make the text, attributes, handlers and children of `node` match `desiredNode`.
 * @param {Node} node
 * @param {Node} desiredNode
 */
function patchNode(node, desiredNode) {
  const [element, desiredElement] = [castToElement(node), castToElement(desiredNode)];
  if (!element || !desiredElement) {
    if (node.nodeValue !== desiredNode.nodeValue) node.nodeValue = desiredNode.nodeValue;
    return;
  }
  const memo = memosByElement.get(desiredElement);
  if (memo) {
    const previousInputs = memosByElement.get(element)?.inputs;
    if (memo.inputs.every((input, index) => input === previousInputs?.[index])) return;
    memosByElement.set(element, memo);
    expandMemo(desiredElement);
  }
  copyHandlers(element, desiredElement);
  // Most subtrees are unchanged, which `isEqualNode` detects much faster than a traversal.
  if (element.isEqualNode(desiredElement)) {
    const desiredControls = desiredElement.querySelectorAll(CONTROL_SELECTOR);
    for (const [index, control] of element.querySelectorAll(CONTROL_SELECTOR).entries()) {
      copyHandlers(control, desiredControls[index]);
    }
    return;
  }
  for (const name of element.getAttributeNames()) {
    if (!desiredElement.hasAttribute(name) && !UNMANAGED_ATTRIBUTES.includes(name)) element.removeAttribute(name);
  }
  // A form's fields shadow its properties, so a field named `attributes` or `hidden` must not be read as one.
  for (const name of desiredElement.getAttributeNames()) {
    const value = desiredElement.getAttribute(name) ?? "";
    if (element.getAttribute(name) === value) continue;
    if (name === "style") element.style.cssText = value;
    else element.setAttribute(name, value);
  }
  if (element.localName === "input") copyInputState(/** @type {any} */ (element), /** @type {any} */ (desiredElement));
  // A hidden subtree is not patched until it is shown again.
  if (!desiredElement.hasAttribute("hidden")) patchChildren(element, [...desiredElement.childNodes]);
}

/** Copy the state of `desiredInput` to `input`, whose attributes no longer determine it once the user has edited it. */
function copyInputState(/** @type {HTMLInputElement} */ input, /** @type {HTMLInputElement} */ desiredInput) {
  input.checked = desiredInput.checked;
  if (desiredInput.hasAttribute("value") && input.value !== desiredInput.value) input.value = desiredInput.value;
}

/**
 * Copy the handlers of `desiredElement` to `element`. They close over render state, so an equal control needs them too.
 */
function copyHandlers(/** @type {Element} */ element, /** @type {Element} */ desiredElement) {
  for (const name of HANDLER_PROPERTIES) {
    const handler = Reflect.get(desiredElement, name);
    if (Reflect.get(element, name) !== handler) Reflect.set(element, name, handler);
  }
}

/** Return `nodes` keyed by tag, class and `data-key`, and then by their order among equal ones. */
function indexByKey(/** @type {Node[]} */ nodes) {
  /** @type {Map<string, Node>} */
  const nodesByKey = new Map();
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const node of nodes) {
    const element = castToElement(node);
    const signature = `${node.nodeName} ${element?.getAttribute("class")} ${element?.getAttribute("data-key")}`;
    const count = counts.get(signature) ?? 0;
    counts.set(signature, count + 1);
    nodesByKey.set(`${count} ${signature}`, node);
  }
  return nodesByKey;
}

/** Return `node` if it is an element, or else null. `instanceof` fails for a node in another browser window. */
function castToElement(/** @type {Node} */ node) {
  return node.nodeType === Node.ELEMENT_NODE ? /** @type {HTMLElement} */ (node) : null;
}
