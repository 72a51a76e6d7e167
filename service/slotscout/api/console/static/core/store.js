// Values that several components share.

import { useLayoutEffect, useReducer } from "preact/hooks";

export function createStore(initialValue) {
  let value = initialValue;
  const listeners = new Set();
  return {
    get: () => value,
    set(newValue) {
      value = newValue;
      for (const listener of [...listeners]) listener(value);
    },
    /** Call `listener` with every new value. Returns the function that ends the subscription. */
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

/** Create a store that lasts as long as the browser tab, across reloads and sessions. */
export function createTabStore(key, initialValue) {
  const store = createStore(JSON.parse(sessionStorage.getItem(key)) ?? initialValue);
  store.subscribe((value) => sessionStorage.setItem(key, JSON.stringify(value)));
  return store;
}

/** Return the value of `store`, and render the component again whenever it changes. */
export function useStore(store) {
  const [, rerender] = useReducer((count) => count + 1, 0);
  useLayoutEffect(() => store.subscribe(rerender), [store]);
  return store.get();
}

/** Call `listener` with every new value of `store` while the component is mounted. */
export function useSubscription(store, listener) {
  useLayoutEffect(() => store.subscribe(listener));
}
