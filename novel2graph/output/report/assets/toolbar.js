// The correction toolbar, and the notice about unsaved edits to another result of the book.

import { formatCaption, getElement } from "./base.js";
import { downloadCastFile } from "./castfile.js";
import { findStaleDraftKey, readDraft, writeDraft } from "./storage.js";
import {
  draft,
  getBook,
  getCastFile,
  navigate,
  redoEdit,
  state,
  storeDraft,
  undoEdit,
} from "./store.js";

function handleShortcut(event) {
  // A text field has an undo history of its own.
  const isTextField = event.target.matches('input[type="text"], input[type="search"]');
  if (!state.isCorrecting || isTextField || !(event.ctrlKey || event.metaKey)) return;
  const action = { z: event.shiftKey ? redoEdit : undoEdit, y: redoEdit }[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
}

function saveCorrections() {
  downloadCastFile(getCastFile());
  storeDraft(true);
}

function drawStaleNotice() {
  getElement("stale").hidden = !findStaleDraftKey();
}

function resolveStaleDraft(shouldDownload) {
  const key = findStaleDraftKey();
  const staleDraft = readDraft(key);
  if (key && shouldDownload) downloadCastFile(staleDraft.castFile);
  if (key) writeDraft(shouldDownload ? { ...staleDraft, isSaved: true } : null, key);
  drawStaleNotice();
}

export function startToolbar() {
  const actions = {
    correct: () => navigate({ isCorrecting: !state.isCorrecting }),
    undo: undoEdit,
    redo: redoEdit,
    save: saveCorrections,
    "stale-save": () => resolveStaleDraft(true),
    "stale-discard": () => resolveStaleDraft(false),
  };
  for (const [id, action] of Object.entries(actions))
    getElement(id).addEventListener("click", action);
  addEventListener("keydown", handleShortcut);
  addEventListener("beforeunload", (event) => {
    if (!draft.isStored && !draft.isSaved) event.preventDefault();
  });
  drawStaleNotice();
}

function describeDraft() {
  const count = getBook(0).tables.filter(Boolean).length;
  if (!count) return formatCaption("status_empty");
  if (draft.isSaved) return formatCaption("status_saved");
  return formatCaption(draft.isStored ? "status_unsaved" : "status_unstored", { count });
}

export function drawToolbar() {
  document.body.classList.toggle("correcting", state.isCorrecting);
  getElement("correct").textContent = formatCaption(
    state.isCorrecting ? "correct_done" : "correct",
  );
  // It stays while there are edits, since the file that the reader may share lacks them.
  getElement("toolbar").hidden = !state.isCorrecting && !draft.edits.length;
  getElement("status").textContent = describeDraft();
  // Not `disabled`, which would drop the focus.
  getElement("undo").setAttribute("aria-disabled", !draft.undoStack.length);
  getElement("redo").setAttribute("aria-disabled", !draft.redoStack.length);
}
