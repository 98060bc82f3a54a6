// Labels and descriptions, which depend on the range and the edits. See output/descriptions.py.

import { data, formatCaption } from "./base.js";
import { getOtherEnd, isReached } from "./snapshot.js";
import { getPolarity } from "./symbols.js";

const TIE_POLARITY_CAPTIONS = { positive: "warm", negative: "hostile", unclear: "plain" };

export const isFamily = (tie) => tie.kinds.some((kind) => data.kinds[kind].isFamily);
export const describeTieSentiment = (sentiment) =>
  formatCaption(TIE_POLARITY_CAPTIONS[getPolarity(sentiment)]);

/** Return the noun for `person` as the source, or else the target, of a relation of `kind`. */
export const getRoleNoun = (kind, person, isSource) =>
  data.kinds[kind][isSource ? "source" : "target"][person.gender];

export const formatRole = (role, names) => formatCaption("role_of", { role, names });

/** Return the word on the line of `tie`, such as "sisters", or "". */
export function getTieLabel({ kinds, ends: [source, target] }) {
  const kind = data.kinds[kinds[0]];
  if (!kind?.hasLabel) return "";
  return kind.relation[
    kind.isDirected || source.gender === target.gender ? source.gender : "unknown"
  ];
}

function joinNames(names) {
  const { listComma, lastComma } = data.wording;
  return names.length > 1
    ? names.slice(0, -1).join(listComma) + lastComma + names.at(-1)
    : names[0];
}

function listRoles(person) {
  const isSource = (tie) => data.kinds[tie.kinds[0]].isDirected && tie.ends[0] === person;
  const groups = Map.groupBy(
    person.ties.filter((tie) => tie.kinds.length),
    (tie) => 2 * data.kinds[tie.kinds[0]].priority + isSource(tie),
  );
  const describeGroup = ([, ties]) => {
    const others = ties.map((tie) => getOtherEnd(tie, person));
    others.sort((a, b) => b.mentions - a.mentions);
    const names = others.slice(0, data.wording.maxNamesPerRole).map((other) => other.name);
    return formatRole(getRoleNoun(ties[0].kinds[0], person, isSource(ties[0])), joinNames(names));
  };
  const sortedGroups = [...groups].sort((a, b) => a[0] - b[0]);
  return sortedGroups.slice(0, data.wording.maxRoleCount).map(describeGroup);
}

/** Return whether the first passage of the `claim` about `person` has been reached. */
export const isClaimReached = ({ range }, person, claim) =>
  isReached(person.claims[claim]?.chapter ?? 0, range);

/** Return who `person` is at the end of the range of `snapshot`: "sister of Ivy; lively", or "". */
export function describePerson(snapshot, person) {
  if (!person.hasAppeared) return "";
  if (person.description !== null) return person.description;
  const { narrator, comma, semicolon, maxTraitCount } = data.wording;
  const occupation = isClaimReached(snapshot, person, "occupation") && person.occupation;
  const roles = [person.isNarrator && narrator, occupation, ...listRoles(person)];
  const traits = Object.entries(person.traits)
    .filter(([claim]) => isClaimReached(snapshot, person, claim))
    .map(([, trait]) => trait);
  return [roles.filter(Boolean), traits.slice(0, maxTraitCount)]
    .map((parts) => parts.join(comma))
    .filter(Boolean)
    .join(semicolon);
}

/** Return the label of the range of `snapshot`, such as "Up to Chapter 10". */
export function describeRange({ book, range }) {
  if (!range) return formatCaption("whole");
  const [first, last] = range.map((index) => book.chapters[index]);
  if (range[0] === range[1]) return last;
  return formatCaption(range[0] ? "span" : "up_to", { first, last });
}
