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
// Each repository with a script of its own has a row for it.
const ROWS = ["docs", "orders", "tracker", "bridge"].length + REPOSITORIES / 4 + HOSTILE.length;
const MANY = 5000;

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "mcpolicy-page-"));
let address, browser, page, trouble;

/**
 * @param {string} name From the scratch folder.
 * @param {Record<string, object>} mcpServers
 * @param {string[]} mcpAllowlist
 * @returns {void}
 */
function addRepository(name, mcpServers, mcpAllowlist) {
  const root = path.join(scratch, name);
  fs.mkdirSync(path.join(root, ".cursor"), { recursive: true });
  fs.mkdirSync(path.join(root, ".git"));
  fs.writeFileSync(path.join(root, ".cursor/mcp.json"), JSON.stringify({ mcpServers }, null, 2));
  fs.writeFileSync(path.join(root, ".cursor/permissions.json"), JSON.stringify({ mcpAllowlist }));
  const allowed = ['url = "https://docs.example.com/*"', 'command = "npx -y @example/*"', 'command = "node *"'];
  fs.writeFileSync(path.join(root, "mcpolicy.toml"), allowed.map((entry) => `[[allow]]\n${entry}\n`).join(""));
}

/**
 * @param {string} folder
 * @param {string} format
 * @returns {Buffer}
 */
function report(folder, format) {
  const options = ["servers", `--format=${format}`, "--user-files=ignore"];
  const settings = { cwd: path.join(scratch, folder), maxBuffer: Infinity, stdio: "pipe" };
  return execFileSync(path.resolve(process.env.MCPOLICY), options, settings);
}

/**
 * @param {string} folder
 * @returns {string} The page's address.
 */
function writePage(folder) {
  const file = path.join(scratch, `${folder}.html`);
  fs.writeFileSync(file, report(folder, "html"));
  return pathToFileURL(file).href;
}

/** @returns {void} */
function addFleet() {
  for (let number = 1; number <= REPOSITORIES; number++) {
    const servers = {
      docs: { url: "https://docs.example.com/mcp" },
      orders: { command: "npx", args: ["-y", `@example/orders-mcp@1.${number}.0`] },
      ...(number % 3 === 0 && { tracker: { url: "https://tracker.example.net/mcp" } }),
      ...(number % 4 === 0 && { local: { command: "node", args: ["${workspaceFolder}/tools/server.js"] } }),
      ...(number === 1 && { bridge: { command: "npx", args: ["mcp-remote@0.1.10", "https://old.example.com/sse"] } }),
    };
    addRepository(`fleet/service-${number}`, servers, number % 2 ? ["docs:search"] : []);
  }
  const hostile = HOSTILE.map((name) => [name, { command: name }]);
  addRepository("fleet/<i>untrusted", Object.fromEntries(hostile), HOSTILE.map((name) => `${name}:${name}`));
}

/**
 * @param {string} name
 * @returns {Promise<string[]>} That column, in the rows that show.
 */
function column(name) {
  return page.locator(`.server:not([hidden]) > summary .${name}`).allTextContents();
}

/**
 * Takes a screenshot wide and narrow, and checks that neither scrolls sideways.
 * @param {string} name
 * @returns {Promise<void>}
 */
async function look(name) {
  for (const width of [1400, 390]) {
    await page.setViewportSize({ width, height: 1200 });
    await page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${name}-${width}.png`) });
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), width);
  }
}

before(async () => {
  addFleet();
  address = writePage("fleet");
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
  page.setDefaultTimeout(30_000);
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
  page.on("request", (request) => !request.isNavigationRequest() && trouble.push(request.url()));
  await page.goto(address);
});

afterEach(async () => {
  await page.close();
  assert.deepEqual(trouble, [], "the page has no errors and asks for nothing");
});

test("the risks come first, and each distinct server has one row", async () => {
  assert.deepEqual(await page.locator(".risk").evaluateAll((all) => all.map(({ id }) => id)), ["vulnerable", "policy"]);
  assert.match(await page.locator("#vulnerable li").innerText(), /mcp-remote@0\.1\.10[^]*service-1/);
  assert.equal(await page.locator("#shown").innerText(), `${ROWS} of ${ROWS}`);
  await look("fleet");
  await page.emulateMedia({ colorScheme: "dark" });
  await look("dark");
});

test("a row opens to show its uses", async () => {
  const row = page.locator(".server", { hasText: "tracker.example.net" });
  assert.equal(await row.locator("li:visible").count(), 0);
  await row.locator("summary").click();
  assert.equal(await row.locator("li:visible").count(), REPOSITORIES / 3);
});

test("the filter wants every word, in any case, and works with the menu", async () => {
  await page.fill("#search", "TRACKER  service-12");
  await page.press("#search", "Enter");
  assert.deepEqual(await column("name"), ["https://tracker.example.net/mcp"]);
  assert.equal(await page.locator(".server:visible").count(), 1);
  await page.fill("#search", "service-9");
  assert.equal(await page.locator("#shown").innerText(), `3 of ${ROWS}`);
  await page.selectOption("#only", "Blocked somewhere");
  assert.deepEqual(await column("name"), ["https://tracker.example.net/mcp"]);
});

test("a heading sorts both ways, and keeps the filter", async () => {
  const heading = (name) => page.getByRole("button", { name });
  await page.fill("#search", "service-9");
  await heading("Repos").click();
  assert.deepEqual(await column("repositories"), ["24", "24", "8"]);
  await heading("Repos").click();
  assert.deepEqual(await column("repositories"), ["8", "24", "24"]);
  await page.fill("#search", "");
  await heading("Risks").press("Enter");
  assert.equal((await column("name"))[0], "https://old.example.com/sse");
});

test("hostile names stay text", async () => {
  const uses = await page.locator(".server li", { hasText: "<i>untrusted" }).allTextContents();
  assert.deepEqual(HOSTILE.filter((name) => !uses.some((text) => text.includes(name))), []);
  assert.equal(await page.locator("img, a:not(.tile), i, [onerror]").count(), 0);
  assert.equal(await page.locator("script").count(), 1);
  assert.equal(await page.title(), "MCP servers");
});

for (const size of [5, MANY]) {
  test(`the page works with ${size} servers`, async () => {
    const server = (number) => ({ command: "npx", args: ["-y", `@${number % 9 ? "example" : "other"}/p${number}@1.0.0`] });
    const servers = Array.from({ length: size }, (_, number) => [`s${number}`, server(number)]);
    addRepository(`size-${size}/app`, Object.fromEntries(servers), []);
    await page.goto(writePage(`size-${size}`));
    await look(`size-${size}`);
    await page.fill("#search", `p${size - 1}@`);
    assert.equal(await page.locator("#shown").innerText(), `1 of ${size}`);
  });
}

test("the bill of materials is valid CycloneDX 1.6", async () => {
  const { Spec, Validation } = require("@cyclonedx/cyclonedx-library");
  const validator = new Validation.JsonStrictValidator(Spec.Version.v1dot6);
  const odd = {
    image: { command: "docker", args: ["run", "-i", `ghcr.io/example/db:1.0@sha256:${"ab".repeat(32)}`] },
    python: { command: "uvx", args: ["Example_Tool[cli]>=1"] },
    variable: { url: "https://${env:HOST}/a b/mcp" },
    unicode: { url: "https://bücher.example/é[1]" },
    empty: {},
  };
  addRepository("odd/app", odd, []);
  for (const folder of ["fleet", "odd"]) {
    const text = report(folder, "cyclonedx").toString();
    assert.equal(await validator.validate(text), null);
    assert.notEqual(await validator.validate(text.replace('"application"', '"unknown"')), null);
  }
});
