import { JobButton } from "components/controls.js";
import { ErrorMessage } from "components/layout.js";
import { html } from "core/html.js";
import { isFinished, status, statusError } from "core/status.js";
import { createTabStore, useStore } from "core/store.js";

const TITLES = { discover: "Discovery", retrain: "Retrain", rebuild: "Rebuild" };

// The finished job that is not shown: one that was dismissed, or had succeeded before this tab was opened.
const hiddenJobId = createTabStore("hiddenJobId", null);
status.subscribe(({ jobs }) => {
  if (hiddenJobId.get() === null) hiddenJobId.set(jobs.find((job) => job.status === "succeeded")?.id ?? 0);
});

function JobDetails({ job }) {
  if (job.stalled) {
    const cause = job.status === "running" ? "Its worker has stopped." : "No worker is running.";
    return html`<p>${cause} Start one with <code>slotscout worker</code>.</p>`;
  }
  if (job.status === "running") {
    return html`
      <p>${job.stage ?? "starting"}</p>
      <progress value=${job.progress} aria-label="Progress"></progress>
    `;
  }
  if (job.status === "queued" && job.starts_in_s === 0) return html`<p>Waiting for a worker</p>`;
  if (job.status === "queued") {
    return html`<p>Starts in ${Math.ceil(job.starts_in_s)} s</p><${JobButton} kind=${job.kind}>Start now<//>`;
  }
  return html`
    <p>${job.result ?? `Failed: ${job.error}`}</p>
    ${job.status === "failed" && html`<${JobButton} kind=${job.kind}>Run again<//>`}
    <button class="quiet" onClick=${() => hiddenJobId.set(job.id)}>Dismiss</button>
  `;
}

/** The current jobs, and the result of the last one until it is dismissed. */
export function JobStatus() {
  const jobs = useStore(status)?.jobs ?? [];
  const hiddenId = useStore(hiddenJobId);
  const renderJob = (job) => html`
    <div key=${job.id} class="job ${job.stalled ? "failed" : job.status}">
      <strong>${TITLES[job.kind]}</strong>
      <${JobDetails} job=${job} />
    </div>
  `;
  return html`
    <section class="jobs" aria-label="Jobs">
      <${ErrorMessage} error=${useStore(statusError)} />
      ${jobs.filter((job) => !isFinished(job) || job.id !== hiddenId).map(renderJob)}
    </section>
  `;
}
