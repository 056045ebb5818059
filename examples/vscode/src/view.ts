import { connect } from "simmux";
import "simmux/element";

export interface Start {
  url: string;
  token: string;
  device: string;
}

declare function acquireVsCodeApi(): { postMessage(message: unknown): void };

addEventListener("message", ({ data: { url, token, device } }: MessageEvent<Start>) => {
  const screen = document.createElement("simmux-device");
  screen.setAttribute("device", device);
  screen.style.cssText = "position: fixed; inset: 0; height: 100%";
  screen.client = connect({ url, token, actor: "VS Code" });
  document.body.replaceChildren(screen);
});

acquireVsCodeApi().postMessage("ready");
