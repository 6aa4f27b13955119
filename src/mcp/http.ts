import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import {
  localhostHostValidation,
  localhostOriginValidation,
  toNodeHandler,
} from "@modelcontextprotocol/node";
import {
  createMcpHandler,
  isLegacyRequest,
  type McpRequestContext,
  type McpServer,
} from "@modelcontextprotocol/server";
import { CupelError, messageOf } from "../errors.js";
import { type Offer, protocolServer } from "./protocol.js";

const SESSION_HEADER = "mcp-session-id";

export type Listener = { url: string; close(): Promise<void> };

/** Serves Streamable HTTP at `/mcp`, to this machine only. */
export async function listen(offer: Offer, port: number): Promise<Listener> {
  if (!Number.isInteger(port) || port < 0 || port > 65535) {
    const message = "--http takes a port from 1 to 65535, or 0 for any free one.";
    throw new CupelError("INVALID_CONFIG", message);
  }
  const publish = async (): Promise<void> => {
    handler.notify.toolsChanged();
    handler.notify.resourcesChanged();
  };
  const handler = createMcpHandler(serverPerRequest(offer, publish));
  const answer = toNodeHandler({
    async fetch(request) {
      const isNewcomer = !request.headers.has(SESSION_HEADER) && (await isLegacyRequest(request));
      const response = await handler.fetch(request);
      if (isNewcomer && response.ok) response.headers.set(SESSION_HEADER, randomUUID());
      return response;
    },
  });
  const hasLocalHost = localhostHostValidation();
  const hasLocalOrigin = localhostOriginValidation();
  const http = createServer((request, response) => {
    if (!hasLocalHost(request, response) || !hasLocalOrigin(request, response)) return;
    if (/^\/mcp\/?(\?|$)/.test(request.url ?? "")) {
      answer(request, response).catch(() => response.destroy());
    } else {
      response.writeHead(404, { "content-type": "text/plain" }).end("cupel serves MCP at /mcp.\n");
    }
  });

  try {
    await once(http.listen(port, "127.0.0.1"), "listening");
  } catch (error) {
    const isTaken = (error as NodeJS.ErrnoException).code === "EADDRINUSE";
    const cause = isTaken ? "it is in use" : messageOf(error);
    const message = `Cannot listen on port ${port}: ${cause}. Choose another, or 0 for any free one.`;
    throw new CupelError("INVALID_CONFIG", message);
  }
  return {
    url: `http://127.0.0.1:${(http.address() as AddressInfo).port}/mcp`,
    async close() {
      const closed = once(http.close(), "close");
      http.closeAllConnections();
      await Promise.all([handler.close(), closed]);
    },
  };
}

/**
 * Clients of the 2025 revisions cancel a call in a request of its own, which another instance
 * serves. Their request ids collide, so each is given a session id that serves only to tell them
 * apart. Later revisions cancel by closing the response, which the SDK sees by itself.
 */
function serverPerRequest(
  offer: Offer,
  publish: () => Promise<void>,
): (c: McpRequestContext) => McpServer {
  const running = new Map<McpServer, string>();
  return ({ era, requestInfo }) => {
    if (era === "modern") return protocolServer(offer, { announce: publish });
    const session = requestInfo?.headers.get(SESSION_HEADER);
    const mcp = protocolServer(offer, {
      watch(id) {
        running.set(mcp, JSON.stringify([session, id]));
        return () => running.delete(mcp);
      },
      // These clients have no stream open but the one that carries the reply.
      async announce({ mcpReq }) {
        await publish();
        await mcpReq.notify({ method: "notifications/tools/list_changed" });
        await mcpReq.notify({ method: "notifications/resources/list_changed" });
      },
    });
    mcp.server.setNotificationHandler("notifications/cancelled", async ({ params }) => {
      const wanted = JSON.stringify([session, params.requestId]);
      for (const [other, call] of running) if (call === wanted) await other.close();
    });
    return mcp;
  };
}
