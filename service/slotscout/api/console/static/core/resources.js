// Hooks that load data, and load it again when it may have changed.

import { useEffect, useRef, useState } from "preact/hooks";
import { buildUrl, fetchJson } from "core/api.js";
import { createStore, useStore } from "core/store.js";

/** Increases after every change that this tab makes, and when the polled status shows one from elsewhere. */
export const dataVersion = createStore(0);

export function invalidateData() {
  dataVersion.set(dataVersion.get() + 1);
}

/**
 * Call the async function `load` whenever `dependencies` change, and return `{ data, error, setData }`.
 * The previous data stays until the new data arrives, and the result of a superseded call is dropped.
 */
export function useAsync(load, dependencies) {
  const [state, setState] = useState({});
  useEffect(() => {
    let isCurrent = true;
    load().then(
      (data) => isCurrent && setState({ data }),
      (error) => isCurrent && setState(({ data }) => ({ data, error })),
    );
    return () => (isCurrent = false);
  }, dependencies);
  return { ...state, setData: (update) => setState(({ data }) => ({ data: update(data) })) };
}

/** Like `useAsync`, for a route of the admin API. The data follows `dataVersion`. */
export function useResource(path, parameters) {
  const url = buildUrl(path, parameters);
  return useAsync(() => fetchJson(url), [url, useStore(dataVersion)]);
}

/** Return the names of the "intents" or the slot "types" that the next model will have. */
export function useLabelNames(collection) {
  const labels = useResource(`/${collection}`).data?.items ?? [];
  return labels.filter((label) => !label.withdrawn).map((label) => label.name);
}

export const pageByOffset = (items) => ({ offset: items.length });
export const pageById = (items) => ({ before: items.at(-1)?.id });

/**
 * Load a list one page at a time. `getCursor(items)` returns the parameters of the page that follows `items`.
 * When `version` changes, the pages that have been loaded are loaded again.
 */
export function usePagedList(path, parameters, { pageSize = 50, getCursor = pageByOffset, version } = {}) {
  const url = buildUrl(path, parameters);
  const loaded = useRef({});
  const [requestCount, setRequestCount] = useState(0);

  async function appendPage(list) {
    const page = await fetchJson(path, { ...parameters, ...getCursor(list.items), limit: pageSize });
    // New traffic can push an item from one page to the next.
    const knownIds = new Set(list.items.map((item) => item.id));
    const newItems = page.items.filter((item) => !item.id || !knownIds.has(item.id));
    const items = [...list.items, ...newItems];
    const hasMore = page.items.length === pageSize && items.length !== page.total;
    return { url, version, items, hasMore, total: page.total, pageCount: list.pageCount + 1 };
  }

  async function loadList() {
    const previous = loaded.current;
    if (previous.url === url && previous.version === version) return appendPage(previous);
    const pageCount = previous.url === url ? previous.pageCount : 1;
    let list = { items: [], pageCount: 0, hasMore: true };
    while (list.hasMore && list.pageCount < pageCount) list = await appendPage(list);
    return list;
  }

  const { data, error, setData } = useAsync(loadList, [url, version, requestCount]);
  loaded.current = data ?? {};
  return {
    ...data,
    error,
    loadMore: () => setRequestCount(requestCount + 1),
    updateItems: (update) => setData((list) => ({ ...list, items: update(list.items) })),
  };
}
