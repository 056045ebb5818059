// Runs the example extension's command against a fake `vscode` module, and prints its web view as JSON.
import Module, { createRequire } from "node:module";

const [origin] = process.argv.slice(2);
const view = {};
let command;
let toExtension;

const webview = {
  cspSource: origin,
  asWebviewUri: (path) => `${origin}${path}`,
  onDidReceiveMessage: (listener) => {
    toExtension = listener;
  },
  postMessage: (message) => {
    view.message = message;
  },
};
const vscode = {
  commands: {
    registerCommand: (_, run) => {
      command = run;
    },
  },
  env: { asExternalUri: async (uri) => uri },
  Uri: { parse: (text) => new URL(text), joinPath: (...parts) => parts.join("/") },
  ViewColumn: { Beside: -2 },
  window: {
    createWebviewPanel: () => ({ webview }),
    showQuickPick: async (choices) => choices[0],
    showErrorMessage: console.error,
  },
};

const load = Module._load;
Module._load = (name, ...rest) => (name === "vscode" ? vscode : load(name, ...rest));
createRequire(import.meta.url)("../../examples/vscode").activate({ subscriptions: [], extensionUri: "" });
await command();
toExtension("ready");
console.log(JSON.stringify({ ...view, html: webview.html }));
