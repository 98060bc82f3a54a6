// The user's edits. Each changes a book as a rerun would, and returns its table for the cast file.
// A table holds people, not names. An edit whose people are absent has no effect and no table.

import { computeSearchKey, data } from "./base.js";
import {
  buildNameKeys,
  CORRECTED_CLAIM,
  combineKeys,
  createBook,
  getOrCreateTie,
  isCorrected,
} from "./book.js";
import { getOrCreatePerson, mergePerson, moveAlias, moveChapters } from "./identity.js";

function markCorrected(subject, claims) {
  const entries = claims.map((claim) => [claim, CORRECTED_CLAIM]);
  subject.claims = { ...subject.claims, ...Object.fromEntries(entries) };
}

// The setter of each cast file key for a person.
const PERSON_SETTERS = {
  rename(person, name) {
    const keys = combineKeys(person.keys, buildNameKeys(name));
    Object.assign(person, { name, keys, isRenamed: true });
  },
  description(person, description) {
    person.description = description;
  },
  gender(person, gender) {
    person.gender = gender;
    markCorrected(person, ["gender"]);
  },
  sentiment(person, word) {
    if (person.sentiment * data.sentiments[word] < 0) person.traits = {};
    person.sentiment = data.sentiments[word];
    markCorrected(person, ["sentiment"]);
  },
  hide(person) {
    person.isHidden = true;
  },
};

// The setter of each cast file key for a tie.
const TIE_SETTERS = {
  kinds(tie, kinds, ids) {
    Object.assign(tie, { ids, kinds, kindChapters: {}, hasCorrectedKinds: true });
    tie.isPinned ||= kinds.length > 0;
    markCorrected(tie, kinds);
  },
  sentiment(tie, word) {
    const sentiment = data.sentiments[word];
    const episodes = tie.episodes.map((row) => row.with(2, sentiment));
    Object.assign(tie, { sentiment, episodes, turns: {}, isPinned: true });
    markCorrected(tie, ["sentiment"]);
  },
  show(tie) {
    tie.isPinned = true;
  },
  hide() {},
};

function applyLabelEdit(book, { ids, key, value }) {
  const person = book.people.get(ids[0]);
  if (!person) return null;
  PERSON_SETTERS[key](person, value);
  return { name: person, [key]: value };
}

function applyTieEdit(book, { ids, key, value }) {
  const between = ids.map((id) => book.people.get(id));
  if (!between.every(Boolean)) return null;
  const tie = getOrCreateTie(book, ids);
  TIE_SETTERS[key](tie, value, ids);
  if (key !== "kinds" || value.length) tie.isHidden = key === "hide";
  return { between, [key]: value };
}

function applyDistinctEdit(book, { ids }) {
  const [person, other] = ids.map((id) => book.people.get(id));
  if (!person || !other) return null;
  person.distinctIds = [...person.distinctIds, other.id];
  return { name: person, distinct: [other] };
}

function applyMergeEdit(book, { ids }) {
  const [source, target] = ids.map((id) => book.people.get(id));
  if (!source || (!target && !book.index)) return null;
  const isGenderFixed = target?.gender !== source.gender || isCorrected(source, "gender");
  mergePerson(book, source, ids[1]);
  if (!target) return null;
  // Earlier tables for `source` will match the merged person, so this one restates the labels.
  return {
    name: target,
    ...(source.isNarrator && !source.aliases.length ? { narrator: true } : { merge: [source] }),
    ...(source.isRenamed && { rename: target.name }),
    ...(isGenderFixed && { gender: target.gender }),
    ...(isCorrected(source, "sentiment") && { sentiment: target.sentiment }),
    ...(source.description !== null && { description: target.description }),
  };
}

// If someone else is already called `name`, every use of it becomes theirs.
function applyAliasSplit(book, { ids, name, isNewPerson }) {
  const source = book.people.get(ids[0]);
  const findAlias = (person) =>
    person.aliases.find((alias) => computeSearchKey(alias.name) === computeSearchKey(name));
  if (!source || !findAlias(source)) return null;
  const target = getOrCreatePerson(book, ids[1], name);
  for (const holder of isNewPerson ? [source] : book.people.values())
    if (holder !== target && findAlias(holder)) moveAlias(book, holder, target, findAlias(holder));
  return isNewPerson ? { name: source, split: [name] } : { name: target, aliases: [name] };
}

// A chapter of a series overview is a whole volume, of which `share` is moved.
function applyChapterSplit(book, { ids, name, volume, chapters, share, aliases }) {
  const source = book.people.get(ids[0]);
  if (!source || (book.index && book.index !== volume)) return null;
  const getShare = (chapter) =>
    book.index === volume
      ? Number(chapters[0] <= chapter && chapter <= chapters[1])
      : share * (chapter === volume - 1);
  const target = getOrCreatePerson(book, ids[1], name);
  moveChapters(book, source, target, getShare);
  // The overview's alias counts are estimates, so the edit has the names that its volume moves.
  for (const alias of aliases) target.keys = combineKeys(target.keys, buildNameKeys(alias));
  const { title, positions } = data.volumes[volume];
  return {
    name: target,
    "split-from": source,
    chapters: chapters.map((chapter) => positions[chapter]),
    book: title,
  };
}

const EDIT_HANDLERS = {
  label: applyLabelEdit,
  tie: applyTieEdit,
  distinct: applyDistinctEdit,
  merge: applyMergeEdit,
  aliasSplit: applyAliasSplit,
  chapterSplit: applyChapterSplit,
};

/** Return the volume at `index` after `edits`. `tables` has each edit's table, or null. */
export function buildEditedBook(index, edits) {
  const book = createBook(index);
  book.tables = edits.map((edit) => EDIT_HANDLERS[edit.type](book, edit));
  return book;
}
