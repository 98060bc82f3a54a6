// The report's only state: where the reader is, which the URL holds, and what they have edited.

import { formatCastFile } from "./castfile.js";
import { buildEditedBook } from "./edits.js";
import { formatLocation, parseLocation } from "./location.js";
import { buildSnapshot } from "./snapshot.js";
import { DRAFT_KEY, readDraft, writeDraft } from "./storage.js";

export const state = parseLocation(location.hash);
// `undoStack` and `redoStack` hold earlier and later values of `edits`.
export const draft = { edits: [], undoStack: [], redoStack: [], isSaved: true, isStored: true };
const editedBooks = new Map();
let snapshotListener = null;

/** Return the volume at `index` with the edits applied. Volume 0 has every person of a series. */
export function getBook(index = state.volume) {
  if (!editedBooks.has(index)) editedBooks.set(index, buildEditedBook(index, draft.edits));
  return editedBooks.get(index);
}

/** Redraw the report. `options.isTyping` keeps the form whose text field caused the change. */
export function publishSnapshot(options = {}) {
  snapshotListener(buildSnapshot(getBook(), state), options);
}

/** Apply `changes` to the state, without writing the URL. */
export function updateState(changes) {
  Object.assign(state, changes);
  publishSnapshot();
}

/** Write the state to the URL, as a new history entry unless `isReplacement`. */
export function writeLocation(isReplacement = false) {
  const hash = formatLocation(state);
  if (hash !== formatLocation(parseLocation(location.hash)))
    history[isReplacement ? "replaceState" : "pushState"](null, "", hash);
}

export function navigate(changes) {
  updateState(changes);
  writeLocation();
}

export const selectPeople = (...people) => navigate({ ids: people.map((person) => person.id) });

export const getCastFile = () => formatCastFile(getBook(0).tables);

function setEdits(edits) {
  draft.edits = edits;
  editedBooks.clear();
}

/** Store the draft as saved or unsaved, and redraw. */
export function storeDraft(isSaved, options) {
  const { edits } = draft;
  draft.isSaved = isSaved || !edits.length;
  draft.isStored = writeDraft(edits.length ? { edits, castFile: getCastFile(), isSaved } : null);
  publishSnapshot(options);
}

/** Replace the edits with `edits`. Unless `options.isAmendment`, that is a new undo step. */
export function commitEdits(edits, options = {}) {
  if (!options.isAmendment) draft.undoStack.push(draft.edits);
  draft.redoStack = [];
  setEdits(edits);
  storeDraft(false, options);
}

/** Append `edit`, or an array of edits as one undo step, and select `selectedIds` if they are given. */
export function addEdit(edit, selectedIds = state.ids) {
  state.ids = selectedIds;
  commitEdits(draft.edits.concat(edit));
  writeLocation(true);
}

function restoreEdits(fromStack, toStack) {
  if (!fromStack.length) return;
  toStack.push(draft.edits);
  setEdits(fromStack.pop());
  storeDraft(false);
}

export const undoEdit = () => restoreEdits(draft.undoStack, draft.redoStack);
export const redoEdit = () => restoreEdits(draft.redoStack, draft.undoStack);

function loadDraft() {
  const { edits = [], isSaved = true } = readDraft() ?? {};
  const undoStack = edits.map((_, index) => edits.slice(0, index));
  Object.assign(draft, { undoStack, redoStack: [], isSaved });
  setEdits(edits);
}

/** Call `listener` with a snapshot now, and after every change of the state or the edits. */
export function startStore(listener) {
  snapshotListener = listener;
  addEventListener("popstate", () => updateState(parseLocation(location.hash)));
  addEventListener("storage", (event) => {
    if (event.key !== DRAFT_KEY) return;
    loadDraft(); // Another tab has edited the same result.
    publishSnapshot();
  });
  loadDraft();
  publishSnapshot();
}
