// Drafts in localStorage. A draft is {edits, castFile, isSaved}, and belongs to exactly one result.

import { data } from "./base.js";

const TITLE_PREFIX = `novel2graph:${data.titleDigest}:`;
export const DRAFT_KEY = TITLE_PREFIX + data.resultDigest;

/** Return the draft at `key`, or null if it is absent or storage is unavailable. */
export function readDraft(key = DRAFT_KEY) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

/** Store `draft` at `key`, or remove it if it is null. Return whether that succeeded. */
export function writeDraft(draft, key = DRAFT_KEY) {
  try {
    if (draft) localStorage.setItem(key, JSON.stringify(draft));
    else localStorage.removeItem(key);
    return true;
  } catch {
    return false;
  }
}

/** Return the key of an unsaved draft for another result with the same title, if there is one. */
export function findStaleDraftKey() {
  try {
    return Object.keys(localStorage).find(
      (key) =>
        key.startsWith(TITLE_PREFIX) && key !== DRAFT_KEY && readDraft(key)?.isSaved === false,
    );
  } catch {
    return undefined;
  }
}
