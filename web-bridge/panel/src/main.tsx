import "simmux/element";
import { render } from "preact";
import { App } from "./app.js";
import { watchFleet } from "./state/fleet.js";
import { redeemLink } from "./state/session.js";

await redeemLink();
// Pasting a new link into an open tab changes only the fragment.
addEventListener("hashchange", () => location.hash.includes("ticket=") && location.reload());
watchFleet();
render(<App />, document.body);
