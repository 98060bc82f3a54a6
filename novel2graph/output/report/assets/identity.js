// Merges and splits. Counts, ties and colours are estimates, which a rerun computes from the text.

import { computeSearchKey } from "./base.js";
import {
  buildNameKeys,
  combineKeys,
  computeMeanSentiment,
  createPerson,
  createTie,
  getOrCreateTie,
  getPairKey,
  isCorrected,
  resolveMention,
  sumCounts,
} from "./book.js";

function combineRows(...rowLists) {
  const combineGroup = ([chapter, rows]) =>
    rows[0].length > 2
      ? [chapter, sumCounts(rows), computeMeanSentiment(rows)]
      : [chapter, sumCounts(rows)];
  const groups = Map.groupBy(rowLists.flat(), (row) => row[0]);
  return [...groups].map(combineGroup).sort((a, b) => a[0] - b[0]);
}

/** Return `rows` as [kept, moved], where `getShare(chapter)` of each count is moved. */
function partitionRows(rows, getShare) {
  const moved = rows.map((row) =>
    row.with(1, getShare(row[0]) === 1 ? row[1] : Math.round(row[1] * getShare(row[0]))),
  );
  const kept = rows.map((row, index) => row.with(1, row[1] - moved[index][1]));
  return [kept, moved].map((part) => part.filter((row) => row[1] > 0));
}

function combineAliases(...aliasLists) {
  const groups = Map.groupBy(aliasLists.flat(), (alias) => computeSearchKey(alias.name));
  return [...groups.values()]
    .map((aliases) => ({
      name: aliases[0].name,
      count: aliases.reduce((sum, alias) => sum + alias.count, 0),
      presence: combineRows(...aliases.map((alias) => alias.presence)),
    }))
    .filter((alias) => alias.count > 0)
    .sort((a, b) => b.count - a.count);
}

/** Return the sentiment of the union of `first` and `second`, weighted by their `field`. */
function combineSentiments(first, second, field) {
  const corrected = [first, second].find((subject) => isCorrected(subject, "sentiment"));
  const rows = [first, second].map((subject) => [0, subject[field] || 1, subject.sentiment]);
  return corrected ? corrected.sentiment : computeMeanSentiment(rows);
}

/** Return the claims of `first` and `second`. A corrected claim is preferred, and then `first`'s. */
function combineClaims(first, second) {
  const selectCorrected = (subject) =>
    Object.fromEntries(Object.entries(subject.claims).filter(([key]) => isCorrected(subject, key)));
  return {
    ...second.claims,
    ...first.claims,
    ...selectCorrected(second),
    ...selectCorrected(first),
  };
}

function addToTie(book, tie) {
  const target = getOrCreateTie(book, tie.ids);
  const candidates = [target, tie];
  const labelled =
    candidates.find((candidate) => candidate.hasCorrectedKinds) ??
    candidates.find((candidate) => candidate.kinds.length) ??
    target;
  Object.assign(target, {
    ids: labelled.ids,
    kinds: labelled.kinds,
    kindChapters: labelled.kindChapters,
    hasCorrectedKinds: labelled.hasCorrectedKinds,
    sentiment: combineSentiments(target, tie, "weight"),
    weight: target.weight + tie.weight,
    episodes: combineRows(target.episodes, tie.episodes),
    turns: { ...tie.turns, ...target.turns },
    claims: combineClaims(target, tie),
    isDrawn: target.isDrawn || tie.isDrawn,
    isPinned: target.isPinned || tie.isPinned,
    isHidden: target.isHidden || tie.isHidden,
  });
}

const listTies = (book, id) => [...book.ties.values()].filter((tie) => tie.ids.includes(id));
const replaceId = (ids, from, to) => ids.map((id) => (id === from ? to : id));

function combinePeople(target, source) {
  const isSourceEarlier = source.presence[0]?.[0] < target.presence[0]?.[0];
  const hasSourceGender =
    !isCorrected(target, "gender") &&
    (isCorrected(source, "gender") || target.gender === "unknown");
  const claims = combineClaims(target, source);
  if (isSourceEarlier) claims.introduction = source.claims.introduction;
  return {
    aliases: combineAliases(target.aliases, source.aliases),
    mentions: target.mentions + source.mentions,
    presence: combineRows(target.presence, source.presence),
    gender: hasSourceGender ? source.gender : target.gender,
    sentiment: combineSentiments(target, source, "mentions"),
    description: target.description ?? source.description,
    isNarrator: target.isNarrator || source.isNarrator,
    isSplitOff: target.isSplitOff && source.isSplitOff,
    layoutId: target.layoutId ?? source.layoutId,
    distinctIds: [...target.distinctIds, ...source.distinctIds],
    keys: combineKeys(target.keys, source.keys),
    claims,
  };
}

/** Merge `source` into the person `targetId`. A volume that lacks them gives `source` that id. */
export function mergePerson(book, source, targetId) {
  const target = book.people.get(targetId);
  if (target) Object.assign(target, combinePeople(target, source));
  else book.people.set(targetId, { ...source, id: targetId });
  book.people.delete(source.id);
  source.isMerged = true;
  for (const tie of listTies(book, source.id)) {
    book.ties.delete(getPairKey(tie.ids));
    if (!tie.ids.includes(targetId))
      addToTie(book, { ...tie, ids: replaceId(tie.ids, source.id, targetId) });
  }
  book.reassignments.push({ from: source.id, to: targetId, matches: () => true });
}

/** Return the person `id`, who is added to `book` as `name` if they are absent. */
export function getOrCreatePerson(book, id, name) {
  const fields = { id, name, references: [name], keys: buildNameKeys(name) };
  if (!book.people.has(id)) book.people.set(id, createPerson({ ...fields, isSplitOff: true }));
  return book.people.get(id);
}

function moveMentions(source, target, getShare) {
  const [kept, moved] = partitionRows(source.presence, getShare);
  source.presence = kept;
  source.mentions -= sumCounts(moved);
  target.presence = combineRows(target.presence, moved);
  target.mentions += sumCounts(moved);
}

function moveTies(book, source, target, getShare) {
  for (const tie of listTies(book, source.id)) {
    const [kept, moved] = partitionRows(tie.episodes, getShare);
    if (!moved.length) continue;
    Object.assign(tie, { episodes: kept, weight: sumCounts(kept) });
    if (tie.ids.includes(target.id)) continue;
    const ids = replaceId(tie.ids, source.id, target.id);
    const [weight, sentiment] = [sumCounts(moved), computeMeanSentiment(moved)];
    const isDrawn = tie.isDrawn && weight > tie.weight;
    addToTie(book, createTie({ ids, weight, sentiment, episodes: moved, isDrawn }));
  }
}

/** Move to `target` each relation of `source` whose passages name only `target` of the two. */
function moveQuotedKinds(book, source, target) {
  const listNamedIds = ({ pieces, chapter }) =>
    pieces
      .filter((piece) => Array.isArray(piece) && piece[3])
      .map(([text, id]) => resolveMention(book, id, chapter, text));
  for (const tie of listTies(book, source.id)) {
    const namedIds = tie.kinds
      .flatMap((kind) => tie.claims[kind]?.passages ?? [])
      .flatMap((index) => listNamedIds(book.quotations[index]));
    const isAboutTarget = namedIds.includes(target.id) && !namedIds.includes(source.id);
    if (!isAboutTarget || tie.hasCorrectedKinds || tie.ids.includes(target.id)) continue;
    const { kinds, kindChapters, isDrawn } = tie;
    const claims = Object.fromEntries(
      Object.entries(tie.claims).filter(([key]) => kinds.includes(key)),
    );
    const ids = replaceId(tie.ids, source.id, target.id);
    addToTie(book, createTie({ ids, kinds, kindChapters, claims, isDrawn }));
    Object.assign(tie, { kinds: [], isDrawn: false });
  }
}

/** Move `alias` from `source` to `target`, with a proportional share of pronouns and ties. */
export function moveAlias(book, source, target, alias) {
  const key = computeSearchKey(alias.name);
  const aliasCounts = new Map(alias.presence);
  const namedCounts = new Map(combineRows(...source.aliases.map((other) => other.presence)));
  const getShare = (chapter) => (aliasCounts.get(chapter) ?? 0) / (namedCounts.get(chapter) ?? 1);
  moveMentions(source, target, getShare);
  moveTies(book, source, target, getShare);
  source.aliases = source.aliases.filter((other) => other !== alias);
  source.keys = source.keys.with(
    0,
    source.keys[0].filter((other) => other !== key),
  );
  target.aliases = combineAliases(target.aliases, [alias]);
  if (!source.aliases.length && !source.mentions) book.people.delete(source.id);
  const matches = (_, text) => computeSearchKey(text) === key;
  book.reassignments.push({ from: source.id, to: target.id, matches });
  moveQuotedKinds(book, source, target);
}

/** Move `getShare(chapter)` of the mentions and ties of `source` in each chapter to `target`. */
export function moveChapters(book, source, target, getShare) {
  moveMentions(source, target, getShare);
  const parts = source.aliases.map(({ name, count, presence }) => {
    const [kept, moved] = partitionRows(presence, getShare);
    return [
      { name, count: count - sumCounts(moved), presence: kept },
      { name, count: sumCounts(moved), presence: moved },
    ];
  });
  source.aliases = combineAliases(parts.map(([kept]) => kept));
  target.aliases = combineAliases(
    target.aliases,
    parts.map(([, moved]) => moved),
  );
  moveTies(book, source, target, getShare);
  const matches = (chapter) => getShare(chapter) === 1;
  book.reassignments.push({ from: source.id, to: target.id, matches });
  moveQuotedKinds(book, source, target);
}
