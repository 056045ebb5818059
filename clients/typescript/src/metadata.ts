import type { Interceptor } from "@connectrpc/connect";

export function buildActorMetadata(actor: string | undefined): Record<string, string> {
  return actor ? { "simmux-actor": encodeURIComponent(actor) } : {};
}

/** Adds the token and the actor to every call. */
export function createAuthInterceptor(token: string | undefined, actor: string | undefined): Interceptor {
  return (next) => (request) => {
    if (token) request.header.set("authorization", `Bearer ${token}`);
    for (const [key, value] of Object.entries(buildActorMetadata(actor))) request.header.set(key, value);
    return next(request);
  };
}
