// The controls of the correction forms.

import { createButton, createHtml, formatCaption } from "./base.js";
import { createCombobox } from "./combobox.js";
import { createMatchContent, findMatches, listAllPeople } from "./search.js";
import { commitEdits, draft } from "./store.js";

const MAX_SUGGESTION_COUNT = 6;

/** Return `text` on one line and in NFC, as the cast file's reader would. */
export const normaliseInput = (text) =>
  text
    .toWellFormed()
    .normalize("NFC")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();

/** Return a form row with the caption `key`. `tag` is "label" if `content` is one control. */
export function createField(tag, key, ...content) {
  const caption = formatCaption(key);
  const attributes = tag === "label" ? {} : { role: "group", "aria-label": caption };
  return createHtml(
    tag,
    { class: "field", ...attributes },
    createHtml("span", {}, caption),
    content,
  );
}

/**
 * Return a text field whose edit applies at each keystroke, as one undo step.
 * `createEdit(text)` returns the edit, or null for an invalid `text`.
 */
export function createTextField(key, value, createEdit) {
  let [initialEdits, initialText, lastEdits, lastText] = [null, value, null, value];
  function handleInput(event) {
    const isAmendment = draft.edits === lastEdits;
    if (!isAmendment) [initialEdits, initialText] = [draft.edits, lastText];
    lastText = normaliseInput(event.target.value);
    const edit = lastText !== initialText && createEdit(lastText);
    lastEdits = edit ? [...initialEdits, edit] : [...initialEdits];
    commitEdits(lastEdits, { isTyping: true, isAmendment });
  }
  const attributes = { type: "text", value, autocomplete: "off", "data-key": key };
  return createField("label", key, createHtml("input", { ...attributes, input: handleInput }));
}

/** Return a row of buttons for `choices`, each [value, content], of which `current` is pressed. */
export function createChoiceField(key, choices, current, onSelect) {
  const createChoice = ([value, content]) => {
    const button = createButton("choice", `${key}:${value}`, () => onSelect(value), content);
    button.setAttribute("aria-pressed", value === current);
    return button;
  };
  return createField(
    "div",
    key,
    createHtml("div", { class: "choices" }, choices.map(createChoice)),
  );
}

/** Return a menu of `options`, each [value, text], with `current` selected. */
export function createMenu(key, label, options, current, change = null) {
  const createOption = ([value, text]) =>
    createHtml("option", { value, selected: value === current ? "" : null }, text);
  const attributes = { "data-key": key, "aria-label": label, autocomplete: "off", change };
  return createHtml("select", attributes, options.map(createOption));
}

/** Return a field that finds anyone who satisfies `isEligible`. It suggests `suggestedIds` first. */
export function createPersonPicker(key, snapshot, { isEligible, suggestedIds, onSelect }) {
  function findOptions(query) {
    const people = listAllPeople(snapshot).filter(isEligible);
    const isSuggested = (person) => suggestedIds.includes(person.id);
    const matches = query.trim()
      ? findMatches(people, query)
      : people.sort((a, b) => isSuggested(b) - isSuggested(a)).slice(0, MAX_SUGGESTION_COUNT);
    return matches.map((match) => ({
      content: createMatchContent(snapshot, match),
      onSelect: () => onSelect(match),
    }));
  }
  const combobox = createCombobox(key, `${key}-options`, formatCaption("type_name"), findOptions);
  return createField("div", key, combobox);
}
