// Requests that change something, the notices that report them, and their undo.

import { useRef, useState } from "preact/hooks";
import { callAdminApi } from "core/api.js";
import { invalidateData } from "core/resources.js";
import { createStore, createTabStore } from "core/store.js";

const DOUBLE_TAP_MS = 500;
const DOUBLE_TAP_PIXELS = 24;

/** The latest message: `{ text, isError, entry }`, where `entry` is a history entry that can be undone. */
export const notice = createStore(null);
/** The response to this tab's latest undo. */
export const lastUndo = createStore(null);

// The ids of this tab's own history entries, so that the keyboard never undoes another admin's action.
const ownEntryIds = createTabStore("ownEntryIds", []);
let pendingChange = Promise.resolve();

export function showNotice(text) {
  notice.set({ text });
}

export function showError(error) {
  if (error.code !== "signed_out") notice.set({ text: error.message, isError: true });
}

/** Run changes in the order of the keys that caused them, however fast those were pressed. */
function enqueueChange(sendChange) {
  const result = pendingChange.then(sendChange).finally(invalidateData);
  pendingChange = result.catch(() => {});
  return result;
}

/** Send a change to the admin API, and return the response. If it can be undone, a notice offers that. */
export function submitChange(method, path, body) {
  return enqueueChange(async () => {
    const response = await callAdminApi(method, path, body);
    const entry = response.history_entry;
    if (entry) {
      ownEntryIds.set([...ownEntryIds.get(), entry.id]);
      notice.set({ text: [entry.summary, ...(response.warnings ?? [])].join(" "), entry });
    }
    return response;
  });
}

async function sendUndo(entryId) {
  const forgetEntry = () => ownEntryIds.set(ownEntryIds.get().filter((id) => id !== entryId));
  try {
    const response = await callAdminApi("POST", `/history/${entryId}/undo`);
    forgetEntry();
    showNotice(`Undone: ${response.history_entry.summary}`);
    lastUndo.set(response);
  } catch (error) {
    if (error.code === "already_undone" || error.code === "examples_expired") forgetEntry();
    showError(error);
  }
}

export function undoEntry(entry) {
  return enqueueChange(() => sendUndo(entry.id));
}

export function undoOwnLastAction() {
  return enqueueChange(async () => {
    const entryId = ownEntryIds.get().at(-1);
    if (entryId) await sendUndo(entryId);
    else showNotice("You have done nothing in this tab that can be undone. History lists every action.");
  });
}

/** Return `{ run, error, setError }`. `run(action)` ignores calls while one is pending, and catches its error. */
export function useAction() {
  const isPending = useRef(false);
  const [error, setError] = useState(null);
  async function run(action) {
    if (isPending.current) return;
    isPending.current = true;
    setError(null);
    try {
      await action();
    } catch (actionError) {
      setError(actionError);
    } finally {
      isPending.current = false;
    }
  }
  return { run, error, setError };
}

/** Drop the second click of a double click on a button. By then, something else may be under the pointer. */
export function ignoreDoubleClicks() {
  let buttonClick = null;
  function isRepeated(event) {
    // Not every browser counts taps in `detail`.
    const isDoubleTap =
      event.pointerType === "touch" &&
      event.timeStamp - buttonClick.timeStamp < DOUBLE_TAP_MS &&
      Math.hypot(event.clientX - buttonClick.clientX, event.clientY - buttonClick.clientY) < DOUBLE_TAP_PIXELS;
    return event.detail > 1 || isDoubleTap;
  }
  function handleClick(event) {
    if (buttonClick && isRepeated(event)) {
      event.preventDefault();
      event.stopPropagation();
    } else {
      buttonClick = event.target.closest("button") ? event : null;
    }
  }
  document.addEventListener("click", handleClick, { capture: true });
}
