// Has Cursor's SDK connect to the servers of the current folder. The argument is where the SDK is installed.
"use strict";

const { createAgentPlatform } = require(require.resolve("@cursor/sdk", { paths: [process.argv[2]] }));

async function connect() {
  const platform = await createAgentPlatform({});
  const release = await platform.prewarmLocalWorkspace({
    model: { id: "none" },
    local: { cwd: process.cwd(), settingSources: ["project", "user", "plugins"] },
  });
  await release();
  process.exit(0);
}

connect();
