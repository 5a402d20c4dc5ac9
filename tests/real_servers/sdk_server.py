"""A server on the official Python SDK: `sdk_server.py stdio|http|modern|sse [CERTIFICATE KEY]`, on the port in PORT."""

# Only .ci/probe installs the SDK, and it checks this file against the SDK's types.
# mypy: disable-error-code="import-not-found"

import os
import sys
from dataclasses import dataclass
from typing import Annotated

import uvicorn
from mcp.server import MCPServer
from pydantic import Field
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send


@dataclass
class Page:
    title: str
    tags: list[str]


def echo(message: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Message"})]) -> str:
    """Repeats a message."""
    return f"Echo: {message}"


def find_pages(query: str, limit: int | None = None) -> list[Page]:
    """Finds the pages that match a query — in any language."""
    return [Page(query, [])][:limit]


def modern_only(app: ASGIApp) -> ASGIApp:
    """The SDK serves both eras. Turning the older away makes a client use the SDK's side of the newer."""

    async def gate(scope: Scope, receive: Receive, send: Send) -> None:
        is_legacy = scope["type"] == "http" and (b"mcp-protocol-version", b"2026-07-28") not in scope["headers"]
        await (Response(status_code=400) if is_legacy else app)(scope, receive, send)

    return gate


def main(kind: str, certificate: str | None = None, key: str | None = None) -> None:
    server = MCPServer("handbook")
    server.add_tool(echo)
    server.add_tool(find_pages)
    if kind == "stdio":
        server.run()
        return
    app: ASGIApp = server.sse_app() if kind == "sse" else server.streamable_http_app()
    app = modern_only(app) if kind == "modern" else app
    uvicorn.run(app, host="127.0.0.1", port=int(os.environ["PORT"]), ssl_certfile=certificate, ssl_keyfile=key)


if __name__ == "__main__":
    main(*sys.argv[1:])
