import { computed, signal } from "@preact/signals";
import { connect, Scope, type Token } from "simmux";

const ACTOR = "panel";
// In a frame, the browser keeps only a cookie that is marked for it.
const SESSION_URL = window.parent === window ? "/session" : "/session?framed";

// Tabs that sign in at the same moment overwrite each other's cookie, so the daemon cannot associate their sessions.
// A reload discards a tab's connection, which is all that is left of its session.
const signOutChannel = new BroadcastChannel("sign-out");
signOutChannel.onmessage = () => signedOut.value || location.reload();

export const client = connect({ actor: ACTOR });
export const token = signal<Token | undefined>(undefined);
export const signedOut = signal(false);
export const linkProblem = signal("");

/** How claims and events name this panel. */
export const ownCallerName = computed(() => `${ACTOR} (${token.value?.name})`);

export function hasScope(scope: Scope): boolean {
  return (token.value?.scope ?? Scope.VIEW) >= scope;
}

/** Exchanges the ticket in the address, if there is one, for the cookie. */
export async function redeemLink(): Promise<void> {
  const ticket = new URLSearchParams(location.hash.slice(1)).get("ticket");
  if (!ticket) return;
  history.replaceState(null, "", location.pathname + location.search);
  const reply = await fetch(SESSION_URL, { method: "POST", body: ticket }).catch(() => undefined);
  if (reply?.ok) return;
  if (reply?.status === 401) linkProblem.value = "This link was used already, or has expired";
  else linkProblem.value = `Signing in failed. ${(await reply?.text()) ?? ""}`;
}

export async function signOut(): Promise<void> {
  const reply = await fetch(SESSION_URL, { method: "DELETE" });
  if (!reply.ok) throw new Error(await reply.text());
  signOutChannel.postMessage(null);
  location.reload();
}
