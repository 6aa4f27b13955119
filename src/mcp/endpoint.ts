import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { finished } from "node:stream/promises";
import { toNodeHandler } from "@modelcontextprotocol/node";
import {
  createMcpHandler,
  DEFAULT_MAX_REQUEST_BODY_SIZE,
  isInitializeRequest,
  isLegacyRequest,
  type McpRequestContext,
  type McpServer,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { protocolServer, type ServedTools } from "./protocol.js";

const SESSION_HEADER = "mcp-session-id";
const STREAM = "text/event-stream";

export type McpEndpoint = {
  answer(request: IncomingMessage, response: ServerResponse): Promise<void>;
  close(): Promise<void>;
};

/** One path of the HTTP server, which speaks Streamable HTTP. */
export function endpointFor(offer: ServedTools): McpEndpoint {
  const publish = async (): Promise<void> => {
    handler.notify.toolsChanged();
    handler.notify.resourcesChanged();
  };
  const serverFor = serverPerRequest(offer, publish);
  const handler = createMcpHandler(serverFor);
  const handle = toNodeHandler({
    async fetch(request) {
      if (!(await isLegacyRequest(request))) return handler.fetch(request);
      const opensSession = await isInitialize(request);
      const takesStream =
        offer.subject !== "campaign" && request.headers.get("accept")?.includes(STREAM);
      const response = await (takesStream || request.method !== "POST"
        ? handler.fetch(request)
        : answerPlainly(serverFor({ era: "legacy", requestInfo: request }), request));
      if (response.ok && opensSession) response.headers.set(SESSION_HEADER, randomUUID());
      return response;
    },
  });
  const answer: McpEndpoint["answer"] = async (request, response) => {
    // The SDK refuses it unread and hangs up, and a client that is still sending never sees why.
    if (Number(request.headers["content-length"]) > DEFAULT_MAX_REQUEST_BODY_SIZE) {
      await finished(request.resume());
    }
    await handle(request, response);
  };
  return { answer, close: () => handler.close() };
}

async function isInitialize(request: Request): Promise<boolean> {
  if (request.method !== "POST") return false;
  return request
    .clone()
    .json()
    .then(isInitializeRequest, () => false);
}

/** As one JSON document. The SDK answers the clients of the 2025 revisions only with a stream. */
async function answerPlainly(mcp: McpServer, request: Request): Promise<Response> {
  const transport = new WebStandardStreamableHTTPServerTransport({
    sessionIdGenerator: undefined,
    enableJsonResponse: true,
  });
  await mcp.connect(transport);
  // A call that is cancelled is never answered, but its request has to end.
  const cancelled = new Promise<Response>((resolve) => {
    mcp.server.onclose = () => resolve(new Response(null, { status: 202 }));
  });
  request.signal.addEventListener("abort", () => void mcp.close());
  const headers = new Headers(request.headers);
  headers.set("accept", `application/json, ${STREAM}`);
  try {
    return await Promise.race([
      transport.handleRequest(new Request(request, { headers })),
      cancelled,
    ]);
  } finally {
    await mcp.close();
  }
}

/**
 * Clients of the 2025 revisions cancel a call in a request of its own, which another instance
 * serves. Their request ids collide, so each is given a session id that serves only to tell them
 * apart. Later revisions cancel by closing the response, which the SDK sees by itself.
 */
function serverPerRequest(
  offer: ServedTools,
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
