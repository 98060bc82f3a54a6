// The form that corrects a person.

import { computeSearchKey, createButton, createHtml, data, formatCaption } from "./base.js";
import { sumCounts } from "./book.js";
import {
  createChoiceField,
  createField,
  createMenu,
  createPersonPicker,
  createTextField,
  normaliseInput,
} from "./controls.js";
import { buildSnapshot, isInRange } from "./snapshot.js";
import { addEdit, getBook, selectPeople } from "./store.js";
import { getPolarity } from "./symbols.js";
import { describePerson } from "./wording.js";

export const createLabelEdit = ({ id }, key, value) => ({ type: "label", ids: [id], key, value });
export const getSentimentWord = (sentiment) => getPolarity(sentiment).replace("unclear", "neutral");

/** Return the edit that merges two people into the more mentioned one who has a name. */
export function createMergeEdit(...ids) {
  const getRank = (id) => {
    const { aliases, isSplitOff, mentions } = getBook(0).people.get(id);
    return aliases.length && (isSplitOff ? 0.5 : mentions);
  };
  return { type: "merge", ids: ids.toSorted((a, b) => getRank(a) - getRank(b)) };
}

/** Return whether the cast file or the page calls `person` by `name`. */
function isCalled(person, name) {
  const { references, aliasReferences = [] } = getBook(0).people.get(person.id);
  const keys = [person.name, ...references, ...aliasReferences].map(computeSearchKey);
  return keys.includes(computeSearchKey(name));
}

/** Return the id for `name`: that of whoever has that name, or a new one. */
function findSplitTarget(name) {
  const { people } = getBook(0);
  const owner = [...people.values()].find((person) => !person.isHidden && isCalled(person, name));
  let newId = `new-${computeSearchKey(name)}`;
  while (people.has(newId)) newId += "-";
  return { id: owner?.id ?? newId, isNewPerson: !owner };
}

/** Add the split `edit` and open its target. A known `gender` is set, so that a rerun keeps it. */
function addSplit(edit, gender) {
  const id = edit.ids[1];
  const hasGender = gender && gender !== "unknown";
  addEdit(hasGender ? [edit, createLabelEdit({ id }, "gender", gender)] : edit, [id]);
}

// The names by which the person is identified stay, and the others can be split from them.
function createAliasSplitField(person) {
  function createSplitButton({ name, count }) {
    const splitAlias = () => {
      const { id, isNewPerson } = findSplitTarget(name);
      const gender = data.aliasGenders[name] ?? person.gender;
      addSplit(
        { type: "aliasSplit", ids: [person.id, id], name, isNewPerson },
        isNewPerson && gender,
      );
    };
    const countLabel = createHtml("small", {}, count.toLocaleString());
    return createButton("choice", `split:${name}`, splitAlias, name, countLabel);
  }
  const aliases = person.aliases.filter(({ name }) => !isCalled(person, name));
  const buttons = createHtml("div", { class: "choices" }, aliases.map(createSplitButton));
  return aliases.length && person.aliases.length > 1 && createField("div", "edit_split", buttons);
}

function createChapterSplitField(book, person) {
  if (!book.canSplitChapters || person.presence.length < 2) return null;
  const options = person.presence.map(([chapter]) => [chapter, book.chapters[chapter]]);
  const menus = [
    createMenu("edit_first", formatCaption("edit_first"), options, options[1][0]),
    createMenu("edit_last", formatCaption("edit_last"), options, options.at(-1)[0]),
  ];
  const nameInput = createHtml("input", { type: "text", "data-key": "edit_namesake_name" });
  const message = createHtml("p", { class: "error", role: "alert" });
  function splitChapters(event) {
    event.preventDefault();
    const name = normaliseInput(nameInput.value);
    const chapters = menus.map((menu) => Number(menu.value)).sort((a, b) => a - b);
    const movedRows = person.presence.filter(([chapter]) => isInRange(chapter, chapters));
    const { id, isNewPerson } = findSplitTarget(name);
    if (!computeSearchKey(name) || id === person.id)
      message.textContent = formatCaption("namesake_needs_name");
    else if (movedRows.length === person.presence.length)
      message.textContent = formatCaption("namesake_needs_range");
    else {
      const share = sumCounts(movedRows) / person.mentions;
      const aliases = person.aliases
        .filter((alias) => alias.presence.some(([chapter]) => isInRange(chapter, chapters)))
        .map((alias) => alias.name);
      const fields = { ids: [person.id, id], name, volume: book.index, chapters, share, aliases };
      addSplit({ type: "chapterSplit", ...fields }, isNewPerson && person.gender);
    }
  }
  return createHtml(
    "details",
    {},
    createHtml("summary", {}, formatCaption("edit_namesake")),
    createHtml(
      "form",
      { submit: splitChapters },
      createField("label", "edit_first", menus[0]),
      createField("label", "edit_last", menus[1]),
      createField("label", "edit_namesake_name", nameInput),
      message,
      createHtml("button", { class: "action" }, formatCaption("edit_namesake_submit")),
    ),
  );
}

export function createPersonForm(snapshot, { whole: person }) {
  const { book } = snapshot;
  const setLabel = (key) => (value) => addEdit(createLabelEdit(person, key, value));
  const wholeSnapshot = snapshot.range ? buildSnapshot(book, { chapter: null, ids: [] }) : snapshot;
  const description = describePerson(wholeSnapshot, wholeSnapshot.peopleById.get(person.id));
  const mergeWith = (other) => {
    const edit = createMergeEdit(person.id, other.id);
    addEdit(edit, [edit.ids[1]]);
  };
  const hidePerson = () => addEdit(createLabelEdit(person, "hide", true), []);
  return [
    createTextField(
      "edit_name",
      person.name,
      (name) => computeSearchKey(name) && createLabelEdit(person, "rename", name),
    ),
    createTextField("edit_description", description, (text) =>
      createLabelEdit(person, "description", text),
    ),
    createChoiceField(
      "edit_gender",
      data.genders.map((gender) => [gender, formatCaption(gender)]),
      person.gender,
      setLabel("gender"),
    ),
    createChoiceField(
      "edit_colour",
      ["positive", "neutral", "negative"].map((word) => [word, formatCaption(word)]),
      getSentimentWord(person.sentiment),
      setLabel("sentiment"),
    ),
    createPersonPicker("edit_merge", snapshot, {
      isEligible: (other) => other.id !== person.id,
      suggestedIds: person.doubtfulIds ?? [],
      onSelect: mergeWith,
    }),
    createAliasSplitField(person),
    createPersonPicker("edit_relate", snapshot, {
      isEligible: (other) => other.id !== person.id && book.people.has(other.id),
      suggestedIds: [],
      onSelect: (other) => selectPeople(person, other),
    }),
    createChapterSplitField(book, person),
    createButton("action", "edit_hide", hidePerson, formatCaption("edit_hide")),
  ];
}
