// The served model version, the current jobs and the numbers of open proposals, which are polled.

import { fetchJson, isSignedIn } from "core/api.js";
import { dataVersion, invalidateData } from "core/resources.js";
import { createStore, useStore } from "core/store.js";

const POLL_INTERVAL_MS = 1500;

/** The response of `/admin/status`, or null before the first one. */
export const status = createStore(null);
export const statusError = createStore(null);

export function isFinished(job) {
  return job.status === "succeeded" || job.status === "failed";
}

export function useModelVersion() {
  return useStore(status).model_version;
}

function describeResults({ model_version, jobs, open_proposals }) {
  return JSON.stringify([model_version, jobs.find(isFinished)?.id, open_proposals]);
}

export async function refreshStatus() {
  try {
    const newStatus = await fetchJson("/status");
    const oldStatus = status.get();
    const hasRecovered = statusError.get() !== null;
    status.set(newStatus);
    statusError.set(null);
    if (oldStatus && (hasRecovered || describeResults(oldStatus) !== describeResults(newStatus))) invalidateData();
  } catch (error) {
    if (error.code !== "signed_out") statusError.set(error);
  }
}

/** Load the status now, after every change, and periodically while the tab is visible. */
export async function pollStatus() {
  await refreshStatus();
  dataVersion.subscribe(refreshStatus);
  (function scheduleNextPoll() {
    setTimeout(async () => {
      if (isSignedIn.get() && !document.hidden) await refreshStatus();
      scheduleNextPoll();
    }, POLL_INTERVAL_MS);
  })();
}
