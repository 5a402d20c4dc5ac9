#!/usr/bin/env node
// Runs the binary from whichever platform package the package manager installed.
"use strict";

const { spawnSync } = require("node:child_process");
const { signals } = require("node:os").constants;
const platforms = require("../platforms.json");

/**
 * Status 2 is "could not check". Node's own 1 would read as "findings".
 * @param {string} message
 * @returns {number}
 */
function fail(message) {
  console.error(`mcpolicy: ${message}`);
  return 2;
}

/**
 * @param {string} name
 * @returns {string[]} The package's binary, or nothing if it is not installed.
 */
function binaryIn(name) {
  try {
    return [require.resolve(`${name}/${process.platform === "win32" ? "mcpolicy.exe" : "mcpolicy"}`)];
  } catch {
    return [];
  }
}

/** @returns {number} */
function main() {
  const names = platforms
    .filter(({ os, cpu }) => os === process.platform && cpu === process.arch)
    .map((platform) => platform.package);
  if (names.length === 0) {
    return fail(`there is no binary for ${process.platform} on ${process.arch}. Build one with cargo.`);
  }
  let problem =
    `the package ${names.join(" or ")} is not installed. ` +
    "Install again on this machine, with optional dependencies.";
  // Some package managers install both the glibc and the musl build. The wrong one does not start.
  for (const binary of names.flatMap(binaryIn)) {
    const { error, signal, status } = spawnSync(binary, process.argv.slice(2), { stdio: "inherit" });
    if (!error) {
      return signal ? 128 + signals[signal] : (status ?? 2);
    }
    problem = `the binary did not start: ${error.message}`;
  }
  return fail(problem);
}

process.exitCode = main();
