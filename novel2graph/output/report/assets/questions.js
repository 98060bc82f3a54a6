// The doubtful merges and labels, asked one at a time as yes-or-no questions.

import { createButton, createHtml, createNote, formatCaption } from "./base.js";
import { getPairKey, isCorrected } from "./book.js";
import { createClaimPassages } from "./passages.js";
import { createLabelEdit, createMergeEdit, getSentimentWord } from "./person-form.js";
import { addEdit, publishSnapshot } from "./store.js";
import { createTieEdit } from "./tie-form.js";
import { formatRole, getRoleNoun } from "./wording.js";

const MAX_QUESTION_PASSAGE_COUNT = 2;
const skippedQuestions = new Set();

// Each builder returns {text, sources, createEdit(isYes)}, or null if an edit has settled the claim.
function buildMergeQuestion(_book, [first, second]) {
  if (first.distinctIds.includes(second.id) || second.distinctIds.includes(first.id)) return null;
  return {
    text: formatCaption("ask_merge", { first: first.name, second: second.name }),
    sources: [first, second].map((person) => [person, "introduction"]),
    createEdit: (isYes) =>
      isYes
        ? createMergeEdit(first.id, second.id)
        : { type: "distinct", ids: [first.id, second.id] },
  };
}

function buildKindQuestion(book, people, kind) {
  const tie = book.ties.get(getPairKey(people.map((person) => person.id)));
  if (!tie?.kinds.includes(kind) || tie.hasCorrectedKinds || tie.isHidden) return null;
  const [source, target] = tie.ids.map((id) => book.people.get(id));
  const role = formatRole(getRoleNoun(kind, source, true), target.name);
  return {
    text: formatCaption("ask_kind", { name: source.name, role }),
    sources: [[tie, kind]],
    createEdit: (isYes) =>
      createTieEdit(
        tie.ids,
        "kinds",
        tie.kinds.filter((other) => isYes || other !== kind),
      ),
  };
}

function buildLabelQuestion(_book, [person], claim) {
  const value = claim === "gender" ? person.gender : getSentimentWord(person.sentiment);
  const alternative = { female: "male", male: "female", positive: "neutral", negative: "neutral" }[
    value
  ];
  if (isCorrected(person, claim) || !alternative) return null;
  return {
    text: formatCaption(`ask_${value}`, { name: person.name }),
    sources: [[person, person.claims[claim]?.passages.length ? claim : "introduction"]],
    createEdit: (isYes) => createLabelEdit(person, claim, isYes ? value : alternative),
  };
}

function listOpenQuestions(book) {
  const builders = {
    merge: buildMergeQuestion,
    gender: buildLabelQuestion,
    sentiment: buildLabelQuestion,
  };
  return book.questions.flatMap((question) => {
    const people = question.ids.map((id) => book.people.get(id));
    const isOpen = !skippedQuestions.has(question) && people.every((p) => p && !p.isHidden);
    const build = builders[question.claim] ?? buildKindQuestion;
    const content = isOpen && build(book, people, question.claim);
    return content ? [{ ...content, question }] : [];
  });
}

export function createQuestionView({ book }) {
  const questions = listOpenQuestions(book);
  const heading = createHtml("h2", {}, formatCaption("questions"));
  if (!questions.length) return [heading, createNote("no_questions")];
  const [{ text, sources, createEdit, question }] = questions;
  const skipQuestion = () => {
    skippedQuestions.add(question);
    publishSnapshot();
  };
  const passageCount = MAX_QUESTION_PASSAGE_COUNT / sources.length;
  const actions = {
    yes: () => addEdit(createEdit(true)),
    no: () => addEdit(createEdit(false)),
    skip: skipQuestion,
  };
  return [
    heading,
    createNote("question_count", { count: questions.length }),
    createHtml(
      "div",
      { id: "question" },
      createHtml("p", { id: "question-text", class: "verdict" }, text),
      createHtml(
        "div",
        { class: "inline", role: "group", "aria-labelledby": "question-text" },
        Object.entries(actions).map(([key, action]) =>
          createButton("action", `answer:${key}`, action, formatCaption(key)),
        ),
      ),
      sources.map((source) => createClaimPassages(book, ...source).slice(0, passageCount)),
    ),
  ];
}
