// The embedded data, caption formatting and element constructors.

export const getElement = (id) => document.getElementById(id);
export const data = JSON.parse(getElement("data").textContent);

/** Return the caption `key` with its {placeholders} replaced from `values`. */
export function formatCaption(key, values = {}) {
  return data.captions[key].replace(/\{(\w+)\}/g, (_, name) => values[name].toLocaleString());
}

// Children are appended as nodes or as text, never as markup, so book text cannot inject any.
export function populateElement(element, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== null) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

export function createHtml(tag, attributes = {}, ...children) {
  return populateElement(document.createElement(tag), attributes, children);
}

export function createSvg(tag, attributes = {}, ...children) {
  return populateElement(
    document.createElementNS(getElement("graph").namespaceURI, tag),
    attributes,
    children,
  );
}

/** Return a button. `data-key` identifies it across renders, so that it can regain the focus. */
export function createButton(className, key, click, ...children) {
  const attributes = { type: "button", class: className, "data-key": key, click };
  return createHtml("button", attributes, children);
}

export const createNote = (key, values) =>
  createHtml("p", { class: "note" }, formatCaption(key, values));

export const createSection = (title, ...content) =>
  createHtml("section", {}, createHtml("h3", {}, title), content);

/** Replace the children of `element` with `children`, which may be nested arrays or falsy. */
export function setChildren(element, ...children) {
  element.replaceChildren();
  return populateElement(element, {}, children);
}

/** Return the attributes that make a shape a button, which calls `onActivate`. */
export function getButtonAttributes(key, onActivate) {
  const onKeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    onActivate();
  };
  return {
    role: "button",
    tabindex: 0,
    "data-key": key,
    click: onActivate,
    keydown: onKeydown,
  };
}

export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
export const getMax = (values) => values.reduce((a, b) => Math.max(a, b), 0);
export const getSum = (values) => values.reduce((a, b) => a + b, 0);

/** Return the letters and digits of `text` in lower case, as `lookup.compute_search_key` does. */
export const computeSearchKey = (text) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
