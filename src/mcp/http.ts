import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { localhostHostValidation, localhostOriginValidation } from "@modelcontextprotocol/node";
import { CupelError, getErrorMessage } from "../primitives/errors.js";
import type { Session } from "../session/session.js";
import { endpointFor } from "./endpoint.js";
import type { ServedTools } from "./protocol.js";

/** With Node's 5 s, a busy client may send a call on a connection just as it is closed. */
const KEEP_ALIVE_MS = 120_000;

type Listener = {
  url: string;
  /** When an MCP client was last being answered, by `performance.now()`. */
  heardAt(): number | undefined;
  /** When the page last asked for an update. */
  watchedAt(): number | undefined;
  close(): Promise<void>;
};

/** Serves Streamable HTTP at the paths of `offers`, to this machine only. */
export async function listen(
  offers: { "/mcp": ServedTools } & Record<string, ServedTools>,
  port: number,
  /** Whose campaigns the page at `/` shows. */
  watched?: Session,
): Promise<Listener> {
  if (!Number.isInteger(port) || port < 0 || port > 65535) {
    const message = "The server takes a port from 1 to 65535, or 0 for any free one.";
    throw new CupelError("INVALID_CONFIG", message);
  }
  const endpoints = new Map(
    Object.entries(offers).map(([path, offer]) => [path, endpointFor(offer)]),
  );
  const calls = { open: 0, endedAt: undefined as number | undefined };
  let watchedAt: number | undefined;
  const hasLocalHost = localhostHostValidation();
  const hasLocalOrigin = localhostOriginValidation();
  const http = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    if (!hasLocalHost(request, response) || !hasLocalOrigin(request, response)) return;
    const endpoint = endpoints.get((request.url ?? "").replace(/\/?(\?.*)?$/s, ""));
    if (endpoint) {
      calls.open++;
      response.once("close", () => {
        calls.open--;
        calls.endedAt = performance.now();
      });
      endpoint.answer(request, response).catch(() => response.destroy());
    } else if (watched && /^\/(updates)?(\?|$)/.test(request.url ?? "")) {
      if (request.url?.startsWith("/updates")) watchedAt = performance.now();
      import("./live-page.js")
        .then(({ serveLivePage }) => serveLivePage(watched, request, response))
        .catch(() => response.destroy());
    } else {
      response.writeHead(404, { "content-type": "text/plain" }).end("cupel serves MCP at /mcp.\n");
    }
  });

  try {
    await once(http.listen(port, "127.0.0.1"), "listening");
  } catch (error) {
    const isTaken = (error as NodeJS.ErrnoException).code === "EADDRINUSE";
    const cause = isTaken ? "it is in use" : getErrorMessage(error);
    const message = `Cannot listen on port ${port}: ${cause}. Choose another, or 0 for any free one.`;
    throw new CupelError("INVALID_CONFIG", message);
  }
  return {
    url: `http://127.0.0.1:${(http.address() as AddressInfo).port}/mcp`,
    heardAt: () => (calls.open > 0 ? performance.now() : calls.endedAt),
    watchedAt: () => watchedAt,
    async close() {
      const closed = once(http.close(), "close");
      http.closeAllConnections();
      await Promise.all([...[...endpoints.values()].map((endpoint) => endpoint.close()), closed]);
    },
  };
}
