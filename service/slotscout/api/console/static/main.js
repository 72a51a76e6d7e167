// The console's entry point: the frame around the pages, and which page a URL shows.

import { render } from "preact";
import { useEffect } from "preact/hooks";
import { JobStatus } from "components/job-status.js";
import { NoticeBar } from "components/notice-bar.js";
import { ignoreDoubleClicks, showError } from "core/actions.js";
import { isSignedIn, sendRequest } from "core/api.js";
import { html } from "core/html.js";
import { interceptLinks, useLocation } from "core/router.js";
import { pollStatus, status } from "core/status.js";
import { useStore } from "core/store.js";
import { ExamplesPage } from "./pages/examples.js";
import { HistoryPage } from "./pages/history.js";
import { InboxPage } from "./pages/inbox/page.js";
import { LabelsPage } from "./pages/labels.js";
import { ModelsPage } from "./pages/models.js";
import { OverviewPage } from "./pages/overview.js";
import { ProposalsPage } from "./pages/proposals/page.js";
import { SignInPage, signInFromLink } from "./pages/sign-in.js";
import { TrafficPage } from "./pages/traffic.js";
import { TryPage } from "./pages/try.js";

const PAGES = [
  { path: "/console", title: "Overview", Page: OverviewPage },
  { path: "/console/inbox", title: "Inbox", Page: InboxPage },
  { path: "/console/proposals", title: "Proposals", Page: ProposalsPage },
  { path: "/console/examples", title: "Examples", Page: ExamplesPage },
  { path: "/console/try", title: "Try it", Page: TryPage },
  { path: "/console/types", title: "Types and intents", Page: LabelsPage },
  { path: "/console/models", title: "Models", Page: ModelsPage },
  { path: "/console/traffic", title: "Traffic", Page: TrafficPage },
  { path: "/console/history", title: "History", Page: HistoryPage },
];
const UNKNOWN_PAGE = { title: "Not found", Page: () => html`<h1>This page does not exist</h1>` };

function signOut() {
  sendRequest("POST", "/console/sign-out").then(() => isSignedIn.set(false), showError);
}

function Frame() {
  const { pathname } = useLocation();
  const hasStatus = useStore(status) !== null;
  const { title, Page } = PAGES.find((page) => page.path === pathname) ?? UNKNOWN_PAGE;
  useEffect(() => {
    document.title = `${title} · slotscout`;
  }, [title]);
  return html`
    <div class="frame">
      <header class="sidebar">
        <a class="brand" href="/console"><img src="/console/static/icon.svg" alt="" />slotscout</a>
        <nav aria-label="Pages">
          ${PAGES.map(
            (page) => html`<a href=${page.path} aria-current=${page.path === pathname && "page"}>${page.title}</a>`,
          )}
        </nav>
        <${JobStatus} />
        <button class="quiet sign-out" onClick=${signOut}>Sign out</button>
      </header>
      <main>${hasStatus && html`<${Page} />`}</main>
    </div>
    <${NoticeBar} />
  `;
}

function App() {
  return useStore(isSignedIn) ? html`<${Frame} />` : html`<${SignInPage} />`;
}

ignoreDoubleClicks();
interceptLinks();
await signInFromLink();
await pollStatus();
render(html`<${App} />`, document.getElementById("app"));
