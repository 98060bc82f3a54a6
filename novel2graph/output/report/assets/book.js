// The mutable model of one volume, to which edits are applied.
// `presence` rows are [chapter, count], and `episodes` rows [chapter, weight, sentiment].

import { computeSearchKey, data, getSum } from "./base.js";

export const CORRECTED_CLAIM = { percent: 100, passages: [] };

export const getPairKey = (ids) => JSON.stringify(ids.toSorted());
export const isCorrected = (subject, claim) =>
  subject.claims[claim]?.percent === CORRECTED_CLAIM.percent;
export const sumCounts = (rows) => getSum(rows.map((row) => row[1]));

/** Return the mean sentiment of the `episodes` rows by weight, or null if none has one. */
export function computeMeanSentiment(episodes) {
  const scored = episodes.filter((row) => row[2] !== null);
  const totalWeight = sumCounts(scored);
  return totalWeight ? getSum(scored.map((row) => row[1] * row[2])) / totalWeight : null;
}

/** Return the search keys, by rank, of a `name` that the user gave. */
export function buildNameKeys(name) {
  const words = name.split(/[\s-]+/);
  const suffixes = words.map((_, index) => words.slice(index).join(""));
  return [[computeSearchKey(name)], [...words, ...suffixes].map(computeSearchKey), []];
}

export const combineKeys = (first, second) => first.map((keys, rank) => [...keys, ...second[rank]]);

export function createPerson(fields) {
  return {
    aliases: [],
    mentions: 0,
    presence: [],
    gender: "unknown",
    sentiment: null,
    description: null,
    traits: {},
    claims: {},
    distinctIds: [],
    keys: [[], [], []],
    ...fields,
  };
}

export function createTie(fields) {
  const defaults = { weight: 0, sentiment: null, episodes: [], kinds: [] };
  return { ...defaults, kindChapters: {}, turns: {}, claims: {}, ...fields };
}

/** Return the tie between the two `ids`, which is added to `book` if it is absent. */
export function getOrCreateTie(book, ids) {
  const key = getPairKey(ids);
  if (!book.ties.has(key)) book.ties.set(key, createTie({ ids }));
  return book.ties.get(key);
}

/** Return the unedited model of the volume at `index`. Edits replace fields and never mutate them. */
export function createBook(index) {
  const volume = data.volumes[index];
  return {
    ...volume,
    index,
    people: new Map(volume.people.map((person) => [person.id, createPerson(person)])),
    ties: new Map(volume.ties.map((tie) => [getPairKey(tie.ids), createTie(tie)])),
    reassignments: [],
  };
}

/** Return the id to which a mention of `id` as `text` in `chapter` belongs after the edits. */
export function resolveMention(book, id, chapter, text = "") {
  return book.reassignments.reduce(
    (current, { from, to, matches }) => (current === from && matches(chapter, text) ? to : current),
    id,
  );
}
