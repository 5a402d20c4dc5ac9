#!/usr/bin/env node
// Packs the npm tarballs: one for each binary, and `mcpolicy`, which depends on them all as optional.
"use strict";

const { execFileSync, execSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const platforms = require("./mcpolicy/platforms.json");

const ROOT = path.dirname(__dirname);
const USAGE = `usage: node npm/assemble.js OUT TARGET=BINARY...
targets: ${platforms.map(({ target }) => target).join(", ")}`;

/** @typedef {{ platform: (typeof platforms)[number], binary: string }} Build */
/** @typedef {{ name: string, version: string, description: string, license: string, keywords: string[] }} Crate */

/**
 * @param {string} argument
 * @returns {Build}
 */
function parseBuild(argument) {
  const platform = platforms.find(({ target }) => argument.startsWith(`${target}=`));
  if (!platform) {
    throw new Error(`${argument} does not start with a known target\n${USAGE}`);
  }
  const binary = argument.slice(platform.target.length + 1);
  if (!fs.statSync(binary, { throwIfNoEntry: false })?.isFile()) {
    throw new Error(`${binary} is not a file`);
  }
  return { platform, binary };
}

/** @returns {Crate} Cargo.toml is the one place for the version and the description. */
function readCrate() {
  const options = ["metadata", "--no-deps", "--offline", "--format-version=1"];
  /** @type {{ packages: Crate[] }} */
  const { packages } = JSON.parse(execFileSync("cargo", options, { cwd: ROOT, encoding: "utf8" }));
  const crate = packages.find(({ name }) => name === "mcpolicy");
  if (!crate) {
    throw new Error("Cargo.toml has no package named mcpolicy");
  }
  return crate;
}

/**
 * @param {string} out
 * @param {Record<string, unknown>} manifest
 * @param {Record<string, string>} files The source of each file in the package.
 * @param {string} program The one of them that is executable.
 * @returns {void}
 */
function pack(out, manifest, files, program) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "mcpolicy-npm-"));
  try {
    for (const [name, source] of Object.entries({ ...files, LICENSE: path.join(ROOT, "LICENSE") })) {
      const file = path.join(folder, name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.copyFileSync(source, file);
      // CI artifacts lose their modes, and there is no install script to restore them.
      fs.chmodSync(file, name === program ? 0o755 : 0o644);
    }
    fs.writeFileSync(path.join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
    // Through a shell, because npm is a batch file on Windows.
    const tarball = execSync("npm pack --loglevel=error", { cwd: folder, encoding: "utf8" }).trim();
    fs.copyFileSync(path.join(folder, tarball), path.join(out, tarball));
    console.log(path.join(out, tarball));
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

/**
 * @param {string[]} argv
 * @returns {void}
 */
function main([out, ...rest]) {
  if (rest.length === 0) {
    throw new Error(USAGE);
  }
  const builds = rest.map(parseBuild);
  const { name, version, description, license, keywords } = readCrate();
  fs.mkdirSync(out, { recursive: true });
  for (const { platform, binary } of builds) {
    const program = platform.os === "win32" ? "mcpolicy.exe" : "mcpolicy";
    const manifest = {
      name: platform.package,
      version,
      description: `The mcpolicy binary for ${platform.target}`,
      license,
      os: [platform.os],
      cpu: [platform.cpu],
      libc: platform.libc && [platform.libc],
      // Yarn would otherwise leave it in a zip file, where it cannot run.
      preferUnplugged: true,
    };
    pack(out, manifest, { [program]: binary }, program);
  }
  const launcher = "bin/mcpolicy.js";
  const manifest = {
    name,
    version,
    description,
    license,
    keywords,
    bin: { mcpolicy: launcher },
    engines: { node: ">=18" },
    optionalDependencies: Object.fromEntries(builds.map(({ platform }) => [platform.package, version])),
  };
  const files = {
    [launcher]: path.join(__dirname, "mcpolicy", launcher),
    "platforms.json": path.join(__dirname, "mcpolicy", "platforms.json"),
    "README.md": path.join(ROOT, "README.md"),
  };
  pack(out, manifest, files, launcher);
}

try {
  main(process.argv.slice(2));
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 2;
}
