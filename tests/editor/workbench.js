// code-server with the packaged extension, on loopback and with a scratch home, and a browser to drive it.
"use strict";

const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const readline = require("node:readline");
const { chromium } = require("playwright-core");

const PATIENCE_MS = 60_000;
const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "files.autoSave": "off",
  "json.schemaDownload.enable": false,
  "extensions.autoCheckUpdates": false,
  "chat.disableAIFeatures": true,
  "security.workspace.trust.startupPrompt": "never",
  "editor.minimap.enabled": false,
  "editor.codeActionsOnSave": { "source.fixAll": "explicit" },
};

function write(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
}

async function addressOf(server) {
  for await (const line of readline.createInterface({ input: server.stdout })) {
    const address = line.match(/listening on http:\/\/(127\.0\.0\.1:\d+)/)?.[1];
    if (address) {
      server.stdout.resume();
      return address;
    }
  }
  throw new Error("code-server did not start");
}

// Opens a new project of these files, with the one named `shown` in the editor. All of it ends with the test.
async function open(test, { files, shown, isTrusted, settings = {} }) {
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "mcpolicy-editor-")));
  const [home, project] = ["home", "shop"].map((name) => path.join(scratch, name));
  write(project, files);
  write(home, { "data/User/settings.json": JSON.stringify({ ...SETTINGS, ...settings }) });
  const env = { HOME: home, PATH: `${process.env.CODE_SERVER}:/usr/bin:/bin`, EXTENSIONS_GALLERY: "{}" };
  const folders = ["--user-data-dir", path.join(home, "data"), "--extensions-dir", path.join(home, "extensions")];
  execFileSync("code-server", [...folders, "--install-extension", process.env.VSIX], { env });

  const options = ["--auth=none", "--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check"];
  const trust = isTrusted ? ["--disable-workspace-trust"] : [];
  const stdio = ["ignore", "pipe", "ignore"];
  const server = spawn("code-server", [...folders, ...options, ...trust], { env, stdio, detached: true });
  const exited = once(server, "exit");
  test.after(async () => {
    process.kill(-server.pid, "SIGKILL");
    await exited;
    fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  });
  const address = await addressOf(server);

  const args = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });
  const page = await browser.newPage({ viewport: { width: 1000, height: 640 }, deviceScaleFactor: 1.5 });
  const screenshot = (name) => page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${name}.png`) });
  test.after(() => screenshot(isTrusted ? "trusted-end" : "untrusted-end").finally(() => browser.close()));
  page.setDefaultTimeout(PATIENCE_MS);
  const payload = JSON.stringify([["openFile", `vscode-remote://${address}${path.join(project, shown)}`]]);
  await page.goto(`http://${address}/?${new URLSearchParams({ folder: project, payload })}`);
  return { page, project, home, screenshot };
}

module.exports = { PATIENCE_MS, open, write };
