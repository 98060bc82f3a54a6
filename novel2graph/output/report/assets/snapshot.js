// A book aggregated over the slider's chapter range. Every view is drawn from one snapshot.

import { computeMeanSentiment, createTie, getPairKey, isCorrected, sumCounts } from "./book.js";

export const getOtherEnd = (tie, person) => tie.ends[tie.ends[0] === person ? 1 : 0];

/** Return whether `chapter` lies in `range`, which is [first, last], or null for the whole book. */
export const isInRange = (chapter, range) => !range || (range[0] <= chapter && chapter <= range[1]);
export const isReached = (chapter, range) => !range || chapter <= range[1];
const filterByRange = (rows, range) => rows.filter((row) => isInRange(row[0], range));

function computeRange(chapterCount, { chapter, isWindow }) {
  const last = chapter ?? chapterCount - 1;
  if (chapterCount < 2) return null;
  if (isWindow) return [Math.max(0, last - Math.floor(chapterCount / 20)), last];
  return last === chapterCount - 1 ? null : [0, last];
}

function aggregatePerson(person, range) {
  const aggregate = { ...person, whole: person, ties: [], hasAppeared: true };
  if (!range) return aggregate;
  const aggregateAlias = (alias) => ({
    ...alias,
    count: sumCounts(filterByRange(alias.presence, range)),
  });
  return Object.assign(aggregate, {
    mentions: sumCounts(filterByRange(person.presence, range)),
    aliases: person.aliases
      .map(aggregateAlias)
      .filter((alias) => alias.count)
      .sort((a, b) => b.count - a.count),
    hasAppeared: isReached(person.presence[0]?.[0] ?? 0, range),
  });
}

function aggregateTie(tie, range, peopleById) {
  const ends = tie.ids.map((id) => peopleById.get(id));
  const aggregate = { ...tie, whole: tie, ends };
  if (!range) return aggregate;
  const episodes = filterByRange(tie.episodes, range);
  const haveAppeared = ends.every((person) => person?.hasAppeared);
  return Object.assign(aggregate, {
    weight: haveAppeared ? sumCounts(episodes) : 0,
    sentiment: isCorrected(tie, "sentiment") ? tie.sentiment : computeMeanSentiment(episodes),
    kinds: tie.kinds.filter(
      (kind) => haveAppeared && isReached(tie.kindChapters[kind] ?? 0, range),
    ),
    isPinned: tie.isPinned && haveAppeared,
  });
}

/** Return the person or the tie that `ids` selects, or null. Any two people have a tie to edit. */
function findSelection({ book, range, peopleById, ties }, ids) {
  if (!ids.length || !ids.every((id) => peopleById.has(id))) return null;
  if (ids.length === 1) return peopleById.get(ids[0]);
  const tie = book.ties.get(getPairKey(ids));
  return (
    ties.find((aggregate) => aggregate.whole === tie) ??
    aggregateTie(tie && !tie.isHidden ? tie : createTie({ ids }), range, peopleById)
  );
}

/** Return the people and ties of `book` in the range of `state`, in descending order of counts. */
export function buildSnapshot(book, state) {
  const range = computeRange(book.chapters.length, state);
  const people = [...book.people.values()]
    .filter((person) => !person.isHidden)
    .map((person) => aggregatePerson(person, range))
    .sort((a, b) => b.mentions - a.mentions);
  const peopleById = new Map(people.map((person) => [person.id, person]));
  const ties = [...book.ties.values()]
    .filter((tie) => !tie.isHidden && tie.ids.every((id) => peopleById.has(id)))
    .map((tie) => aggregateTie(tie, range, peopleById))
    .filter((tie) => tie.weight > 0 || tie.kinds.length || tie.isPinned)
    .sort((a, b) => b.weight - a.weight);
  for (const tie of ties) for (const person of tie.ends) person.ties.push(tie);
  const snapshot = { book, range, people, peopleById, ties };
  return { ...snapshot, selection: findSelection(snapshot, state.ids) };
}
