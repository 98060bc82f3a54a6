// Quotations: those behind a claim, and those of a chapter.

import { createHtml, createNote, createSection, formatCaption } from "./base.js";
import { resolveMention } from "./book.js";

const MAX_CHAPTER_PASSAGE_COUNT = 4;

/** Return `quotation` with each id replaced by its person after the edits of `book`. */
function resolveQuotation(book, quotation) {
  const findPerson = (id, text) =>
    book.people.get(resolveMention(book, id, quotation.chapter, text));
  const pieces = quotation.pieces.map((piece) => {
    const [text, id, needsName] = typeof piece === "string" ? [piece] : piece;
    return { text, person: id && findPerson(id, text), needsName, isName: piece[3] };
  });
  const turns = (quotation.turns ?? []).map((ids) => ids.map((id) => findPerson(id)));
  return { ...quotation, pieces, turns };
}

function describeSpeakers(turns) {
  const isVisible = (person) => person && !person.isHidden;
  const describeTurn = ([speaker, hearer]) =>
    formatCaption(isVisible(hearer) && hearer !== speaker ? "speaker_to" : "speaker", {
      speaker: speaker.name,
      hearer: hearer?.name,
    });
  return turns
    .filter(([speaker]) => isVisible(speaker))
    .map(describeTurn)
    .join("; ");
}

function createQuotation(book, quotation, ids) {
  const { chapter, citation, pieces, turns } = resolveQuotation(book, quotation);
  const renderPiece = ({ text, person, needsName, isName }) => {
    if (person?.isHidden && isName) return "█".repeat(text.length);
    if (!ids.includes(person?.id)) return text;
    return createHtml("mark", {}, text, needsName && ` [${person.name}]`);
  };
  const source = [describeSpeakers(turns), citation ?? book.chapters[chapter]];
  return createHtml(
    "blockquote",
    {},
    createHtml("p", {}, pieces.map(renderPiece)),
    createHtml("cite", {}, source.filter(Boolean).join(" · ")),
  );
}

/** Return the quotations for `claim` about a person or tie, whose chapters satisfy `isShown`. */
export function createClaimPassages(book, subject, claim, isShown = () => true) {
  return (subject.claims[claim]?.passages ?? [])
    .map((index) => book.quotations[index])
    .filter((quotation) => isShown(quotation.chapter))
    .map((quotation) => createQuotation(book, quotation, subject.ids ?? [subject.id]));
}

/** Return a section with the quotations of `chapter` that have the most of the people `ids`. */
export function createChapterPassages(book, chapter, ids) {
  const countMatches = (quotation) => {
    const { pieces, turns } = resolveQuotation(book, quotation);
    const people = [...pieces.map((piece) => piece.person), ...turns.flat()];
    return ids.filter((id) => people.some((person) => person?.id === id)).length;
  };
  const byMatchCount = Map.groupBy(
    book.quotations.filter((quotation) => quotation.chapter === chapter),
    countMatches,
  );
  const matchCount = Math.max(0, ...byMatchCount.keys());
  const hasMention = (quotation) =>
    resolveQuotation(book, quotation).pieces.some(({ person }) => ids.includes(person?.id));
  const quotations = (byMatchCount.get(matchCount) ?? [])
    .sort((a, b) => hasMention(b) - hasMention(a))
    .slice(0, MAX_CHAPTER_PASSAGE_COUNT);
  const section = createSection(
    formatCaption("in_chapter", { chapter: book.chapters[chapter] }),
    matchCount < ids.length && createNote(quotations.length ? "other_passages" : "no_passages"),
    quotations.map((quotation) => createQuotation(book, quotation, ids)),
  );
  section.id = "chapter-passages";
  return section;
}
