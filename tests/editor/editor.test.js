// The packaged extension in a real editor. Run it with .ci/editor.
"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const { PATIENCE_MS, open, write } = require("./workbench.js");

const MCP = ".cursor/mcp.json";
const SERVERS = `{
  "mcpServers": {
    "orders": {
      "command": "npx",
      "args": ["-y", "@example/orders-mcp@1.4.0"],
      "env": { "REGION": "\${REGION}" }
    },
    "tickets": { "url": "https://tickets.example.com/sse" },
    "notes": { "command": "npx", "args": ["-y", "notes-mcp@2.0.1"] }
  }
}
`;
const POLICY = `[[allow]]
package = "npm:@example/orders-mcp"

[[allow]]
url = "https://*.example.com/*"
reason = "Our own servers"
`;
const files = { [MCP]: SERVERS, "mcpolicy.toml": POLICY };

async function until(holds) {
  for (const end = Date.now() + PATIENCE_MS; !holds(); await sleep(200)) {
    assert.ok(Date.now() < end, `never true: ${holds}`);
  }
}

const word = (page, text) => page.locator(".view-line span span", { hasText: text }).first();
const problem = (page, text) => page.locator(".markers-panel .monaco-list-row", { hasText: text }).first();

test("in a trusted workspace", async (t) => {
  const { page, project, home, screenshot } = await open(t, { files, shown: MCP, isTrusted: true });

  await t.test("a finding is underlined and listed", async () => {
    await page.locator(".squiggly-error").first().waitFor();
    await page.keyboard.press("Control+B");
    await page.keyboard.press("Control+Shift+M");
    await problem(page, "server-not-allowed").waitFor();
  });

  await t.test("hover on a server gives its verdicts", async () => {
    await word(page, '"tickets"').hover({ force: true });
    const hover = page.locator(".monaco-hover", { hasText: "Admitted by" });
    assert.match(await hover.innerText(), /editor: loads.*cloud agents: blocked.*Our own servers/s);
    await screenshot("hover");
    await page.mouse.move(0, 0);
    await hover.waitFor({ state: "hidden" });
  });

  await t.test("saving makes the safe fix", async () => {
    await page.keyboard.press("Control+1");
    await page.keyboard.press("Control+End");
    await page.keyboard.type(" ");
    await page.keyboard.press("Control+S");
    const saved = () => fs.readFileSync(path.join(project, MCP), "utf8");
    await until(() => saved().endsWith(" "));
    assert.equal(saved(), `${SERVERS.replace("${REGION}", "${env:REGION}")} `);
  });

  await t.test("a key is completed", async () => {
    await word(page, '"orders"').click({ force: true });
    await page.keyboard.press("End");
    await page.keyboard.press("Enter");
    await page.keyboard.type('"envF', { delay: 100 });
    await page.locator(".suggest-widget .monaco-list-row.focused", { hasText: "envFile" }).waitFor();
    await page.keyboard.press("Tab");
    await page.keyboard.type("x");
    await page.locator(".view-line", { hasText: /^\s*"envFile":\s"x"$/ }).waitFor();
    await page.keyboard.press("End");
    await page.keyboard.type(",");
  });

  await t.test("a change to the policy on disk is followed", async () => {
    write(project, { "mcpolicy.toml": `${POLICY}[[deny]]\npackage = "npm:notes-mcp"\n` });
    await problem(page, "server-denied").waitFor();
  });

  await t.test("a finding links to its rule's page", async () => {
    await problem(page, "server-denied").getByText("server-denied").click();
    await page.locator(".view-line", { hasText: /#\sserver-denied/ }).waitFor();
  });

  await t.test("a new file of the user's is noticed", async () => {
    write(home, { [MCP]: '{ "mcpServers": { "broken": {} } }' });
    await page.getByPlaceholder("Filter").fill("broken");
    await problem(page, "invalid-server").waitFor();
  });
});

test("an untrusted workspace is checked by the bundled program, with no MCP file open", async (t) => {
  // If either setting were obeyed, no server would start.
  const setting = { "mcpolicy.path": "./missing" };
  const withSetting = { ...files, ".vscode/settings.json": JSON.stringify(setting), "notes.txt": "" };
  const { page } = await open(t, { files: withSetting, shown: "notes.txt", isTrusted: false, settings: setting });
  await page.locator(".statusbar-item", { hasText: "Restricted Mode" }).waitFor();
  await page.keyboard.press("Control+Shift+M");
  await problem(page, "server-not-allowed").waitFor();
});
