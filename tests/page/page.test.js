// The inventory page in a real browser. Run it with .ci/page.
"use strict";

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, afterEach, before, beforeEach, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const REPOSITORIES = 24;
const HOSTILE = [
  "<img src=data:, onerror=document.title='ran'>",
  "</script><script>document.title='ran'</script>",
  `"><a href="#ran">link</a>`,
  "</td></tr><tr><td>row",
  "<!-- &lt;b&gt;",
  "@@script@@",
];
const ROWS = REPOSITORIES * 2 + REPOSITORIES / 3 + REPOSITORIES / 4 + HOSTILE.length;
const [REPOSITORY, SERVER, RUNS] = [1, 2, 3];

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "mcpolicy-page-"));
const address = pathToFileURL(path.join(scratch, "servers.html")).href;
let browser, page, trouble;

/**
 * @param {string} name
 * @param {Record<string, object>} mcpServers
 * @param {string[]} mcpAllowlist
 * @returns {void}
 */
function addRepository(name, mcpServers, mcpAllowlist) {
  const root = path.join(scratch, "fleet", name);
  fs.mkdirSync(path.join(root, ".cursor"), { recursive: true });
  fs.mkdirSync(path.join(root, ".git"));
  fs.writeFileSync(path.join(root, ".cursor/mcp.json"), JSON.stringify({ mcpServers }, null, 2));
  fs.writeFileSync(path.join(root, ".cursor/permissions.json"), JSON.stringify({ mcpAllowlist }));
  const allowed = ['url = "https://docs.example.com/*"', 'command = "npx -y @example/*"', 'command = "node *"'];
  fs.writeFileSync(path.join(root, "mcpolicy.toml"), allowed.map((entry) => `[[allow]]\n${entry}\n`).join(""));
}

/** @returns {void} */
function writePage() {
  for (let number = 1; number <= REPOSITORIES; number++) {
    const servers = {
      docs: { url: "https://docs.example.com/mcp" },
      orders: { command: "npx", args: ["-y", `@example/orders-mcp@1.${number}.0`] },
      ...(number % 3 === 0 && { tracker: { url: "https://tracker.example.net/mcp" } }),
      ...(number % 4 === 0 && { local: { command: "node", args: ["${workspaceFolder}/tools/server.js"] } }),
    };
    addRepository(`service-${number}`, servers, number % 2 ? ["docs:search"] : []);
  }
  const hostile = HOSTILE.map((name) => [name, { command: "tool", args: [name] }]);
  addRepository("<i>untrusted", Object.fromEntries(hostile), HOSTILE.map((name) => `${name}:${name}`));
  const options = ["servers", "--format=html", "--user-files=ignore"];
  const html = execFileSync(path.resolve(process.env.MCPOLICY), options, { cwd: path.join(scratch, "fleet") });
  fs.writeFileSync(new URL(address), html);
}

/**
 * @param {number} number
 * @returns {Promise<string[]>} The first line of that column, in the rows that show.
 */
async function column(number) {
  const cells = await page.locator(`tbody tr:visible td:nth-child(${number})`).allInnerTexts();
  return cells.map((text) => text.split("\n")[0]);
}

before(async () => {
  writePage();
  const quiet = ["background-networking", "component-update", "sync", "quic", "gpu"].map((name) => `--disable-${name}`);
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: [...quiet, "--no-first-run"] });
});

after(async () => {
  await browser?.close();
  fs.rmSync(scratch, { recursive: true });
});

beforeEach(async () => {
  trouble = [];
  page = await browser.newPage({ viewport: { width: 1400, height: 1000 }, offline: true });
  page.setDefaultTimeout(10_000);
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
  page.on("request", (request) => request.url() !== address && trouble.push(request.url()));
  await page.goto(address);
});

afterEach(async () => {
  await page.close();
  assert.deepEqual(trouble, [], "the page has no errors and asks for nothing");
});

test("every server has a row", async () => {
  assert.equal((await column(SERVER)).length, ROWS);
  assert.equal(await page.locator("#shown").innerText(), `${ROWS} of ${ROWS}`);
  const shoot = (name) => page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${name}.png`) });
  await shoot("light");
  await page.emulateMedia({ colorScheme: "dark" });
  await page.fill("#search", "service-12");
  await shoot("dark");
  await page.setViewportSize({ width: 420, height: 1000 });
  await shoot("narrow");
});

test("the filter wants every word, in any case", async () => {
  await page.fill("#search", "TRACKER");
  assert.deepEqual(await column(SERVER), Array(REPOSITORIES / 3).fill("tracker"));
  await page.fill("#search", "tracker  service-12");
  await page.press("#search", "Enter");
  assert.deepEqual(await column(REPOSITORY), ["service-12"]);
  assert.equal(await page.locator("#shown").innerText(), `1 of ${ROWS}`);
  await page.fill("#search", "nothing-has-this");
  assert.deepEqual(await column(SERVER), []);
  await page.fill("#search", "");
  assert.equal((await column(SERVER)).length, ROWS);
});

test("the status and the words filter together", async () => {
  await page.selectOption("#status", "blocked");
  const blocked = await column(SERVER);
  assert.ok(blocked.includes("tracker") && !blocked.includes("docs"));
  await page.fill("#search", "service-9");
  assert.deepEqual(await column(SERVER), ["tracker"]);
  await page.selectOption("#status", "loads");
  assert.deepEqual(await column(SERVER), ["docs", "orders"]);
});

test("a heading sorts by number, both ways, and keeps the filter", async () => {
  const ascending = Array.from({ length: REPOSITORIES }, (_, index) => `service-${index + 1}`);
  const heading = (name) => page.getByRole("button", { name });
  await page.fill("#search", "orders");
  assert.notDeepEqual(await column(REPOSITORY), ascending);
  await heading("Repository").click();
  assert.deepEqual(await column(REPOSITORY), ascending);
  await heading("Repository").click();
  assert.deepEqual(await column(REPOSITORY), ascending.toReversed());
  await heading("Version").press("Enter");
  assert.deepEqual(await column(REPOSITORY), ascending);
  assert.deepEqual(await page.locator("th[aria-sort]").allTextContents(), ["Version"]);
});

test("hostile names stay text", async () => {
  await page.fill("#search", "untrusted");
  await page.getByRole("button", { name: "Server" }).click();
  assert.deepEqual((await column(SERVER)).toSorted(), HOSTILE.toSorted());
  assert.deepEqual(await column(REPOSITORY), Array(HOSTILE.length).fill("<i>untrusted"));
  const commands = await page.locator(`td:nth-child(${RUNS})`).allTextContents();
  assert.deepEqual(HOSTILE.filter((name) => !commands.some((text) => text.includes(name))), []);
  assert.equal(await page.locator("img, a, i, [onerror]").count(), 0);
  assert.equal(await page.locator("script").count(), 1);
  assert.equal(await page.title(), "MCP servers");
});
