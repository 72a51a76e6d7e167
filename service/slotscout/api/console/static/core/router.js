// Navigation. The URL holds the page, its filters and its selection, so Back and links restore them.

import { buildUrl } from "core/api.js";
import { createStore, useStore } from "core/store.js";

const currentUrl = createStore(new URL(location.href));

export function navigate(url, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", url);
  if (location.pathname !== currentUrl.get().pathname) scrollTo(0, 0);
  currentUrl.set(new URL(location.href));
}

export function useLocation() {
  return useStore(currentUrl);
}

/** Return the URL's query parameters as an object. */
export function useParameters() {
  return Object.fromEntries(useLocation().searchParams);
}

/** Return the current URL with some parameters changed. An empty value removes one. */
export function buildPageUrl(changes) {
  return buildUrl(location.pathname, { ...Object.fromEntries(currentUrl.get().searchParams), ...changes });
}

export function setParameters(changes, options) {
  navigate(buildPageUrl(changes), options);
}

/** Follow links within the console without loading the document again. */
export function interceptLinks() {
  addEventListener("popstate", () => currentUrl.set(new URL(location.href)));
  document.addEventListener("click", (event) => {
    const href = event.target.closest("a")?.getAttribute("href");
    if (!href?.startsWith("/console") || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    navigate(href);
  });
}
