// Starts `mcpolicy lsp`, which does all the work.
"use strict";

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

// The server knows which of these a client reads. A file's language is no guide, since editors disagree about it.
const FILES = ["**/*.{json,jsonc,json5,code-workspace,toml,lock,env}", "**/{.env*,.gitignore,apm.yml}"];

/** @type {LanguageClient | undefined} */
let client;
/** Starts and stops take turns. */
let latestChange = Promise.resolve();

/**
 * @param {vscode.ExtensionContext} context
 * @param {vscode.OutputChannel} outputChannel
 * @returns {Promise<void>}
 */
async function start(context, outputChannel) {
  const settings = vscode.workspace.getConfiguration("mcpolicy");
  const bundled = context.asAbsolutePath(process.platform === "win32" ? "bin/mcpolicy.exe" : "bin/mcpolicy");
  // Even the user's own setting may be a relative path, and so lead into the repository.
  const command = (vscode.workspace.isTrusted && settings.get("path", "")) || bundled;
  const orgPolicy = settings.get("orgPolicy", "");
  const args = orgPolicy ? ["lsp", `--org-policy=${orgPolicy}`] : ["lsp"];
  const documentSelector = FILES.map((pattern) => ({ scheme: "file", pattern }));
  client = new LanguageClient("mcpolicy", { command, args }, { documentSelector, outputChannel });
  await client.start();
}

/** @returns {Promise<void>} */
async function stop() {
  if (client?.isRunning()) {
    await client.stop();
  }
}

/**
 * A rule's page, which a diagnostic links to.
 * @param {vscode.Uri} uri
 * @returns {Promise<string | undefined>}
 */
async function provideTextDocumentContent(uri) {
  await latestChange;
  /** @type {{ text: string } | undefined} */
  const page = await client?.sendRequest("workspace/textDocumentContent", { uri: uri.toString() });
  return page?.text;
}

/**
 * @param {vscode.ExtensionContext} context
 * @returns {void}
 */
function activate(context) {
  const output = vscode.window.createOutputChannel("mcpolicy");
  // The client shows a failure to start by itself.
  const log = (/** @type {unknown} */ error) => output.appendLine(String(error));
  const restart = () => {
    latestChange = latestChange.then(stop).catch(log).then(() => start(context, output)).catch(log);
  };
  context.subscriptions.push(
    output,
    vscode.commands.registerCommand("mcpolicy.restart", restart),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("mcpolicy") && restart()),
    vscode.workspace.registerTextDocumentContentProvider("mcpolicy", { provideTextDocumentContent }),
  );
  restart();
}

module.exports = { activate, deactivate: () => latestChange.then(stop) };
