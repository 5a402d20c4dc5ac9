// Reads cases as JSON, and prints what npm's own library says of each.
"use strict";

const fs = require("node:fs");
const semver = require("semver");

const { releases, cases } = JSON.parse(fs.readFileSync(0, "utf8"));
const parsed = releases.map((release) => new semver.SemVer(release));

const verdicts = cases.map(([range, request]) => {
  const asked = new semver.Range(request);
  const installable = semver.valid(request) ? [request] : parsed.filter((release) => asked.test(release));
  const allowed = new semver.Range(range);
  // A deny goes by the bounds alone, so that a prerelease cannot slip between them.
  const denied = new semver.Range(semver.validRange(range), { includePrerelease: true });
  return [installable.every((version) => allowed.test(version)), installable.some((version) => denied.test(version))];
});
console.log(JSON.stringify(verdicts));
