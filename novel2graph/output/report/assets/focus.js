// The focus and the scroll positions across renders: into the panel, and back when it closes.

import { getElement } from "./base.js";

const SHEET_MARGIN = 10;

/** Return the focused element and the scroll positions. Call it before a render. */
export function capturePosition() {
  const [element, panel] = [document.activeElement, getElement("panel")];
  const isInPanel = panel.contains(element);
  return { element, key: element.dataset.key, isInPanel, pageY: scrollY, panelY: panel.scrollTop };
}

/** Focus the element of `position`, or its replacement, or else `fallback`. */
function restoreFocus({ element, key }, fallback) {
  const findReplacement = () => key && document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  const target = element.isConnected && element !== document.body ? element : findReplacement();
  (target || fallback).focus({ preventScroll: true });
}

/** Scroll the page so that `spans`, each [top, bottom], are above the sheet: all, or the first. */
function scrollAboveSheet(spans) {
  const top = getElement("toolbar").offsetHeight + SHEET_MARGIN;
  const bottom = getElement("panel").getBoundingClientRect().top - SHEET_MARGIN;
  const union = [Math.min(...spans.flat()), Math.max(...spans.flat())];
  const [first, last] = union[1] - union[0] <= bottom - top ? union : spans[0];
  if (first < top || last > bottom) scrollBy(0, (first + last - top - bottom) / 2);
}

/** Return a function to call after each render. `revealPeople` is that of the graph. */
export function createFocusManager(revealPeople) {
  const panel = getElement("panel");
  let [selectionKey, returnPosition] = ["", null];

  return function updateFocus({ selection }, position) {
    const people = selection ? (selection.ends ?? [selection]) : [];
    const previousKey = selectionKey;
    selectionKey = people
      .map((person) => person.id)
      .sort()
      .join("\n");
    if (selectionKey === previousKey) {
      panel.scrollTop = position.panelY;
      if (!position.element.isConnected) restoreFocus(position, panel);
    } else if (selection) {
      // The reader returns to the last element outside the open panel from which they chose someone.
      if (!previousKey) returnPosition = position;
      else if (!position.isInPanel) returnPosition = { ...position, panelY: returnPosition.panelY };
      panel.scrollTop = 0;
      if (position.element.id !== "volumes") panel.focus({ preventScroll: true });
      const spans = revealPeople(people);
      if (getComputedStyle(panel).position === "fixed") scrollAboveSheet(spans);
    } else {
      panel.scrollTop = returnPosition.panelY;
      if (position.element.id !== "volumes") restoreFocus(returnPosition, panel);
      scrollTo(scrollX, returnPosition.pageY);
    }
  };
}
