// The building blocks of a page.

import { formatAge, formatTime } from "core/format.js";
import { html } from "core/html.js";

export function PageHeader({ title, description, children }) {
  return html`
    <header class="page-header">
      <div>
        <h1>${title}</h1>
        <p class="muted">${description}</p>
      </div>
      ${children}
    </header>
  `;
}

export function EmptyState({ title, children }) {
  return html`
    <section class="card empty-state">
      <h2>${title}</h2>
      <p class="muted">${children}</p>
    </section>
  `;
}

export function NoModelState() {
  return html`
    <${EmptyState} title="There is no model yet">
      Train one on your bot's examples with <code>slotscout train FILE</code>, or run <code>slotscout demo</code>.
    <//>
  `;
}

export function NoTrafficState() {
  return html`
    <${EmptyState} title="There is no traffic yet">
      Point your bot at <code>/parse</code>, or load past conversations with <code>slotscout ingest FILE</code>.
    <//>
  `;
}

export function ErrorMessage({ error }) {
  return error && html`<p class="error-message" role="alert">${error.message}</p>`;
}

/** The end of a `usePagedList`: its error, and the button that loads the next page. */
export function ListFooter({ list }) {
  return html`
    <${ErrorMessage} error=${list.error} />
    ${list.hasMore && html`<button type="button" class="quiet show-more" onClick=${list.loadMore}>Show more</button>`}
  `;
}

export function Age({ timestamp }) {
  return html`<time class="muted" datetime=${timestamp} title=${formatTime(timestamp)}>${formatAge(timestamp)}</time>`;
}

/** A bar that is filled to `fraction`. It repeats a number that is shown beside it. */
export function Bar({ fraction, tone = "" }) {
  return html`<span class="bar ${tone}"><span style=${{ width: `${100 * fraction}%` }}></span></span>`;
}
