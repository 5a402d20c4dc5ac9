//! A server that takes a second to start. The benchmark runs itself as one.

use serde_json::{Value, json};

pub const FLAG: &str = "--serve";

pub fn serve() {
    std::thread::sleep(std::time::Duration::from_secs(1));
    let name = format!("tool_{}", std::process::id());
    let tool = json!({ "name": name, "description": "A tool.", "inputSchema": { "type": "object" } });
    for line in std::io::stdin().lines() {
        let request: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let result = match request["method"].as_str() {
            Some("initialize") => json!({
                "protocolVersion": request["params"]["protocolVersion"],
                "capabilities": { "tools": {} },
                "serverInfo": { "name": "slow", "version": "1" },
            }),
            Some("tools/list") => json!({ "tools": [tool] }),
            _ => continue,
        };
        println!("{}", json!({ "jsonrpc": "2.0", "id": request["id"], "result": result }));
    }
}
