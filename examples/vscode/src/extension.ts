import { DeviceState, Scope, SimmuxError } from "simmux";
import { connect, localDaemon } from "simmux/node";
import * as vscode from "vscode";
import type { Start } from "./view.js";

export function activate(context: vscode.ExtensionContext): void {
  const run = () =>
    showDevice(context).catch((failure) => {
      const { message, remedy } = SimmuxError.from(failure);
      vscode.window.showErrorMessage(`${message} ${remedy}`);
    });
  context.subscriptions.push(vscode.commands.registerCommand("simmux.showDevice", run));
}

async function showDevice(context: vscode.ExtensionContext): Promise<void> {
  const { address, token, webUrl } = localDaemon();
  const client = connect({ address, token });
  try {
    const { devices } = await client.devices.listDevices({});
    const choices = devices
      .filter(({ state }) => state === DeviceState.RUNNING)
      .map(({ displayName, name }) => ({ label: displayName, description: name }));
    const choice = await vscode.window.showQuickPick(choices, { placeHolder: "Pick a running device" });
    if (!choice) return;
    // The page may drive devices, but it does not get the owner's token.
    const { secret } = await client.auth.deriveToken({ scope: Scope.CONTROL });
    // When the extension runs on a remote machine, this forwards the daemon's port.
    const { origin } = new URL(String(await vscode.env.asExternalUri(vscode.Uri.parse(webUrl))));
    openView(context, choice.label, { url: origin, token: secret, device: choice.description });
  } finally {
    client.close();
  }
}

function openView(context: vscode.ExtensionContext, title: string, start: Start): void {
  const { webview } = vscode.window.createWebviewPanel("simmux", title, vscode.ViewColumn.Beside, {
    enableScripts: true,
  });
  const script = webview.asWebviewUri(vscode.Uri.joinPath(context.extensionUri, "dist", "view.js"));
  const daemon = `${start.url} ${start.url.replace(/^http/, "ws")}`;
  // The page asks each time that it loads, which it does again after its tab was hidden.
  webview.onDidReceiveMessage(() => webview.postMessage(start));
  webview.html = `<!doctype html>
    <meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; script-src ${webview.cspSource}; connect-src ${daemon}">
    <script defer src="${script}"></script>`;
}
