// Requests to the service, and its errors in words that a person can act on.

import { createStore } from "core/store.js";

/** False once the service has refused the session. */
export const isSignedIn = createStore(true);

// These replace the API's messages that name its routes or fields.
const MESSAGES_BY_CODE = {
  already_decided: "A proposal that this concerns has been decided in the meantime. History lists that decision.",
  invalid_span: "A span must cover at least one word.",
  no_model: "There is no model yet.",
  slot_type_exists: "Another slot type has that name now. Rename it first.",
  stale_proposal: "The proposal changed while you were reading it, so nothing was decided.",
  unknown_example: "That example has been changed or deleted in the meantime.",
  unknown_proposal: "That proposal no longer exists.",
  unknown_slot_type: "That slot type has been renamed or retired in the meantime.",
};
const FIELD_PATH_PATTERN = /(^|; )(body|query|path)[\w.]*: /g;

export class ApiError extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

async function readError(response) {
  const body = await response.json().catch(() => null);
  if (!body?.code) {
    return new ApiError("bad_response", `The service or a proxy failed with status ${response.status}. Try again.`);
  }
  const message = MESSAGES_BY_CODE[body.code] ?? body.message.replace(FIELD_PATH_PATTERN, "$1");
  return new ApiError(body.code, message[0].toUpperCase() + message.slice(1).replace(/\.?$/, "."));
}

/** Return the decoded response to a JSON request, or throw an `ApiError`. */
export async function sendRequest(method, url, body) {
  const headers = { "Content-Type": "application/json", "X-Slotscout-Console": "1" };
  const response = await fetch(url, { method, headers, body: JSON.stringify(body), cache: "no-store" }).catch(() => {
    throw new ApiError("unreachable", "The service cannot be reached. Your edits are kept, so try again.");
  });
  if (response.ok) return response.status === 204 ? null : response.json();
  const error = await readError(response);
  if (error.code === "signed_out") isSignedIn.set(false);
  throw error;
}

/** Return `path` with a query string. An array becomes a repeated parameter, and an empty value is left out. */
export function buildUrl(path, parameters = {}) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) => [value].flat().map((item) => [name, item]));
  const query = String(new URLSearchParams(pairs.filter(([, value]) => (value ?? "") !== "")));
  return query ? `${path}?${query}` : path;
}

/** Like `sendRequest`, for a route of the admin API such as "/proposals". */
export function callAdminApi(method, path, body) {
  return sendRequest(method, `/console/admin${path}`, body);
}

export function fetchJson(path, parameters) {
  return callAdminApi("GET", buildUrl(path, parameters));
}
