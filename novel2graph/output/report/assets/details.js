// What the panel says about one person or tie, with the passages behind each claim.

import { createButton, createHtml, createNote, createSection, formatCaption } from "./base.js";
import { isCorrected } from "./book.js";
import { createPersonChart, createTieChart } from "./charts.js";
import { createCollapsibleList, createTieRow } from "./lists.js";
import { createChapterPassages, createClaimPassages } from "./passages.js";
import { isInRange, isReached } from "./snapshot.js";
import { navigate, selectPeople } from "./store.js";
import { createCharacterIcon, getPolarity } from "./symbols.js";
import {
  describePerson,
  describeRange,
  describeTieSentiment,
  formatRole,
  getRoleNoun,
  isClaimReached,
} from "./wording.js";

const MAX_INITIAL_TIE_COUNT = 8;

/** Return a section with each of `labels`, by claim, that has a passage which has been reached. */
function createLabelledPassages({ book, range }, subject, title, labels) {
  const entries = Object.entries(labels).flatMap(([claim, label]) =>
    createClaimPassages(book, subject, claim, (chapter) => isReached(chapter, range))
      .slice(0, 1)
      .map((quotation) => [createHtml("p", { class: "verdict" }, label), quotation]),
  );
  return entries.length && createSection(title, entries);
}

function createConfidence(subject, claim) {
  const percent = subject.claims[claim]?.percent;
  const caption = isCorrected(subject, claim) ? "corrected" : "confidence";
  return percent !== undefined && createHtml("small", {}, formatCaption(caption, { percent }));
}

function createClaim({ book, range }, subject, claim, title, prediction, isShown = isReached) {
  const quotations = createClaimPassages(book, subject, claim, (chapter) =>
    isShown(chapter, range),
  );
  if (!prediction && !quotations.length) return null;
  return createSection(
    title,
    prediction &&
      createHtml("p", { class: "verdict" }, prediction, createConfidence(subject, claim)),
    quotations.length ? quotations : !isCorrected(subject, claim) && createNote("no_passages"),
  );
}

export function createRangeNote(snapshot, ...facts) {
  const parts = [snapshot.range && describeRange(snapshot), ...facts];
  return createHtml("p", { class: "note" }, parts.filter(Boolean).join(" · "));
}

/** Return the passages of the slider's chapter, if one of `rows` is of that chapter. */
function createCurrentPassages({ book, range }, rows, ids) {
  const isPresent = range && rows.some(([chapter]) => chapter === range[1]);
  return isPresent && createChapterPassages(book, range[1], ids);
}

export function createPersonHeading(snapshot, person) {
  return [
    createHtml("h2", {}, createCharacterIcon(person), person.name),
    createHtml("p", { class: "about" }, describePerson(snapshot, person)),
    createRangeNote(
      snapshot,
      formatCaption(person.mentions === 1 ? "one_mention" : "mentions", { count: person.mentions }),
      person.isNewcomer && formatCaption("newcomer"),
      person.isReviewed && formatCaption("reviewed"),
    ),
  ];
}

export function createPersonDetails(snapshot, person) {
  if (!person.hasAppeared) {
    const showAppearance = () => navigate({ chapter: person.presence[0][0] });
    return [
      createHtml("p", { class: "about" }, formatCaption("not_yet")),
      createButton("more", "appearance", showAppearance, formatCaption("go_to_appearance")),
    ];
  }
  const createAliasChip = ({ name, count }) =>
    createHtml("li", {}, name, createHtml("small", {}, count.toLocaleString()));
  const createPersonClaim = (claim, prediction) =>
    createClaim(snapshot, person, claim, formatCaption(claim), prediction);
  return [
    snapshot.book.chapters.length > 1 && createPersonChart(snapshot, person),
    createCurrentPassages(snapshot, person.presence, [person.id]),
    person.aliases.length &&
      createSection(
        formatCaption("names"),
        createHtml("ul", { class: "chips" }, person.aliases.map(createAliasChip)),
      ),
    person.occupation &&
      isClaimReached(snapshot, person, "occupation") &&
      createPersonClaim("occupation", person.occupation),
    createPersonClaim("introduction"),
    createPersonClaim("sentiment", formatCaption(getPolarity(person.sentiment))),
    createLabelledPassages(snapshot, person, formatCaption("traits"), person.traits),
    person.ties.length &&
      createSection(
        formatCaption("ties"),
        createCollapsibleList(`ties:${person.id}`, person.ties, MAX_INITIAL_TIE_COUNT, (tie) =>
          createTieRow(tie, person),
        ),
      ),
    createPersonClaim("gender", formatCaption(person.gender)),
  ];
}

export function createTieHeading(snapshot, tie) {
  const createNameButton = (person) =>
    createButton(
      "end",
      `end:${person.id}`,
      () => selectPeople(person),
      createCharacterIcon(person),
      person.name,
    );
  return [
    createHtml("h2", { class: "pair" }, tie.ends.map(createNameButton)),
    createRangeNote(
      snapshot,
      formatCaption("weight", { count: Math.round(tie.weight) }),
      tie.isReviewed && formatCaption("reviewed"),
    ),
  ];
}

export function createTieDetails(snapshot, tie) {
  const [source, target] = tie.ends;
  const createKindClaim = (kind) => {
    const role = formatRole(getRoleNoun(kind, source, true), target.name);
    return createClaim(snapshot, tie, kind, source.name, role);
  };
  // The confidence and the passages are for the whole book's polarity, which a range may not share.
  const hasBookPolarity = getPolarity(tie.sentiment) === getPolarity(tie.whole.sentiment);
  const [title, polarity] = [formatCaption("feeling"), describeTieSentiment(tie.sentiment)];
  return [
    snapshot.book.chapters.length > 1 &&
      tie.episodes.length &&
      createSection(formatCaption("over_time"), createTieChart(snapshot, tie)),
    createCurrentPassages(snapshot, tie.episodes, tie.ids),
    tie.kinds.map(createKindClaim),
    hasBookPolarity
      ? createClaim(snapshot, tie, "sentiment", title, polarity, isInRange)
      : createSection(title, createHtml("p", { class: "verdict" }, polarity)),
    createLabelledPassages(snapshot, tie, formatCaption("turns"), tie.turns),
  ];
}
