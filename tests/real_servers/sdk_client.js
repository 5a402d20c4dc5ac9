// Prints the names of the servers in .mcp.json whose tools the official client cannot get.
"use strict";

const fs = require("node:fs");

// .ci/probe puts the SDK on NODE_PATH.
const sdk = "@modelcontextprotocol/sdk/client";
const { Client } = require(`${sdk}/index.js`);
const { StdioClientTransport } = require(`${sdk}/stdio.js`);

/** @param {{ command: string, args: string[] }} entry */
async function isRejected(entry) {
  const client = new Client({ name: "comparison", version: "1" });
  // The client drops a message that it cannot parse, and would then wait a minute for another.
  client.onerror = () => client.close();
  try {
    await client.connect(new StdioClientTransport(entry));
    if (client.getServerCapabilities().tools) await client.listTools();
    return false;
  } catch {
    return true;
  } finally {
    await client.close();
  }
}

async function main() {
  const rejected = [];
  for (const [name, entry] of Object.entries(JSON.parse(fs.readFileSync(".mcp.json", "utf8")).mcpServers)) {
    if (await isRejected(entry)) rejected.push(name);
  }
  console.log(JSON.stringify(rejected));
}

main();
