// The side panel, which is a sheet on a phone: the cast, the questions, or one person or tie.

import {
  createButton,
  createHtml,
  createNote,
  formatCaption,
  getElement,
  setChildren,
} from "./base.js";
import { createChangeList } from "./changes.js";
import {
  createPersonDetails,
  createPersonHeading,
  createRangeNote,
  createTieDetails,
  createTieHeading,
} from "./details.js";
import { createCollapsibleList, createPersonRow } from "./lists.js";
import { createPersonForm } from "./person-form.js";
import { createQuestionView } from "./questions.js";
import { selectPeople, state } from "./store.js";
import { createTieForm } from "./tie-form.js";

const MAX_INITIAL_PERSON_COUNT = 40;

function createCastView(snapshot) {
  const people = snapshot.people.filter((person) => person.mentions > 0 || !snapshot.range);
  return createHtml(
    "div",
    { id: "cast" },
    createHtml("h2", {}, formatCaption("cast")),
    snapshot.range && createRangeNote(snapshot),
    createNote(state.isCorrecting ? "correct_hint" : "hint"),
    createCollapsibleList("cast", people, MAX_INITIAL_PERSON_COUNT, (p) =>
      createPersonRow(snapshot, p, "cast"),
    ),
  );
}

function createCloseButton() {
  const label = formatCaption(state.isCorrecting ? "questions" : "cast");
  return createButton("back", "back", () => selectPeople(), createHtml("span", {}, label));
}

/** Draw the panel for `snapshot`. If `isTyping`, the form stays, so that its caret does. */
export function drawPanel(snapshot, isTyping) {
  const { selection } = snapshot;
  const [heading, form, details] = ["heading", "form", "details"].map((name) =>
    getElement(`panel-${name}`),
  );
  getElement("panel").classList.toggle("open", Boolean(selection));
  if (!selection) {
    setChildren(heading, state.isCorrecting && [createQuestionView(snapshot), createChangeList()]);
    setChildren(form);
    setChildren(details, createCastView(snapshot));
    return;
  }
  const [createHeading, createForm, createDetails] = selection.ends
    ? [createTieHeading, createTieForm, createTieDetails]
    : [createPersonHeading, createPersonForm, createPersonDetails];
  setChildren(heading, createCloseButton(), createHeading(snapshot, selection));
  if (!isTyping) setChildren(form, state.isCorrecting && createForm(snapshot, selection));
  setChildren(details, createDetails(snapshot, selection));
}
