// Lists of people and of ties.

import { createButton, createHtml, formatCaption } from "./base.js";
import { getOtherEnd } from "./snapshot.js";
import { selectPeople } from "./store.js";
import { createCharacterIcon, createLineSample } from "./symbols.js";
import { describePerson, describeTieSentiment, getRoleNoun, isFamily } from "./wording.js";

const expandedListKeys = new Set();

export const createRowText = (name, detail) =>
  createHtml(
    "span",
    { class: "words" },
    createHtml("b", {}, name),
    createHtml("small", {}, detail),
  );

function createListRow(key, icon, text, count, onActivate) {
  const number = createHtml("span", { class: "count" }, Math.round(count).toLocaleString());
  return createHtml("li", {}, createButton("row", key, onActivate, icon, text, number));
}

export function createPersonRow(snapshot, person, viewName) {
  const text = createRowText(person.name, describePerson(snapshot, person));
  const icon = createCharacterIcon(person);
  return createListRow(`${viewName}:${person.id}`, icon, text, person.mentions, () =>
    selectPeople(person),
  );
}

export function createTieRow(tie, person) {
  const other = getOtherEnd(tie, person);
  const roles = tie.kinds.map((kind) => getRoleNoun(kind, other, tie.ends[0] === other));
  const text = createRowText(
    other.name,
    [...roles, describeTieSentiment(tie.sentiment)].join(" · "),
  );
  const icon = createLineSample(tie.sentiment, isFamily(tie));
  return createListRow(`tie:${other.id}`, icon, text, tie.weight, () =>
    selectPeople(person, other),
  );
}

/** Return a list of the first `count` of `items` and a button for the rest. `key` identifies it. */
export function createCollapsibleList(key, items, count, createRow) {
  const shownItems = expandedListKeys.has(key) ? items : items.slice(0, count);
  const list = createHtml("ul", { class: "list" }, shownItems.map(createRow));
  const expandList = (event) => {
    expandedListKeys.add(key);
    for (const item of items.slice(count)) list.append(createRow(item));
    list.children[count].firstChild.focus();
    event.currentTarget.remove();
  };
  const label = formatCaption("everyone", { total: items.length });
  return [list, shownItems.length < items.length && createButton("more", key, expandList, label)];
}
