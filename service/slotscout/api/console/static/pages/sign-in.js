import { handleSubmit } from "components/controls.js";
import { ErrorMessage } from "components/layout.js";
import { useAction } from "core/actions.js";
import { isSignedIn, sendRequest } from "core/api.js";
import { html } from "core/html.js";
import { navigate } from "core/router.js";
import { refreshStatus } from "core/status.js";
import { useRef } from "preact/hooks";

async function signIn(token) {
  await sendRequest("POST", "/console/sign-in", { token });
  await refreshStatus();
  isSignedIn.set(true);
}

/** Use the token of a sign-in link. It is in the URL's fragment, which is never sent or logged. */
export async function signInFromLink() {
  if (location.pathname !== "/console/sign-in") return;
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  navigate("/console", { replace: true });
  // If the token is refused, the sign-in form follows.
  if (token) await signIn(token).catch(() => {});
}

/** Shown at any URL while there is no session, so signing in returns to the same page and its edits. */
export function SignInPage() {
  const input = useRef();
  const { run, error } = useAction();
  return html`
    <main class="sign-in">
      <form class="card" onSubmit=${handleSubmit(() => run(() => signIn(input.current.value)))}>
        <p class="brand"><img src="/console/static/icon.svg" alt="" />slotscout</p>
        <h1>Sign in</h1>
        <label for="token">Admin token</label>
        <input id="token" ref=${input} type="password" autocomplete="current-password" required autofocus />
        <${ErrorMessage} error=${error} />
        <button class="primary">Sign in</button>
        <p class="muted">
          The token is the value of <code>SLOTSCOUT_ADMIN_TOKEN</code>, or else in the file <code>admin-token</code> in
          slotscout's home directory.
        </p>
      </form>
    </main>
  `;
}
