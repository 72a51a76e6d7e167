// Unsaved edits. Each is stored under the id of what it edits, so no reload of a list can lose or misplace it.

import { createTabStore, useStore } from "core/store.js";

export const drafts = createTabStore("drafts", {});

/** Set the draft `key`, or delete it if `value` is undefined. */
export function setDraft(key, value) {
  const { [key]: _oldValue, ...otherDrafts } = drafts.get();
  drafts.set(value === undefined ? otherDrafts : { ...otherDrafts, [key]: value });
}

/** Change some fields of the draft `key`. */
export function updateDraft(key, fields) {
  setDraft(key, { ...drafts.get()[key], ...fields });
}

/** Like `useState`, for the draft `key`, which is undefined until it is set. */
export function useDraft(key) {
  return [useStore(drafts)[key], (value) => setDraft(key, value)];
}
