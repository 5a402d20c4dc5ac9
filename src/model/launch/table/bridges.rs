//! Programs that relay to a server at a URL.

use crate::model::launch::launcher::Role::*;
use crate::model::launch::launcher::{Family, Flags, Launcher, Target};

// https://github.com/punkpeye/mcp-remote
pub static MCP_REMOTE: Launcher =
    Launcher::new("mcp-remote", Target::Relay, &[&[(Value, &["--header", "--transport"])]]).of(Family::McpRemote);

// https://github.com/supercorp-ai/supergateway
const SUPERGATEWAY_FLAGS: Flags = &[
    (Script, &["--stdio"]),
    (Value, &["--sse", "--streamableHttp", "--outputTransport", "--port", "--logLevel", "--oauth2Bearer", "--header"]),
];
pub static SUPERGATEWAY: Launcher =
    Launcher::new("supergateway", Target::Relay, &[SUPERGATEWAY_FLAGS]).of(Family::Bridge).flags_anywhere();

// https://github.com/sparfenyuk/mcp-proxy
pub static MCP_PROXY: Launcher =
    Launcher::new("mcp-proxy", Target::Command(0), &[&[(Value, &["--transport", "--port", "--host", "--log-level"])]])
        .of(Family::Bridge)
        .transparent();
