import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import type { Endpoint } from "./endpoint.js";

const MAX_REPLY_BYTES = 128 * 1024 * 1024;

export type HttpReply = { status: number; retryAfter: string | undefined; body: string };

export type SendOptions = {
  signal: AbortSignal;
  /** A kept connection may be closing just as we write, which only a repeatable request survives. */
  reuseConnection: boolean;
  headers?: Record<string, string>;
  onData(): void;
};

/** A POST, or without a body a GET. Redirects are not followed: a server does not get to steer us. */
export async function send(
  endpoint: Endpoint,
  body: string | undefined,
  { signal, reuseConnection, headers: extra, onData }: SendOptions,
): Promise<HttpReply> {
  const { url, authorization } = endpoint.target;
  const headers = {
    "content-type": "application/json",
    "accept-encoding": "gzip",
    "user-agent": "cupel",
    ...(authorization && { authorization }),
    ...extra,
  };
  const method = body === undefined ? "GET" : "POST";
  const request = url.protocol === "https:" ? httpsRequest : httpRequest;
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const options = { method, headers, signal, agent: reuseConnection ? undefined : false };
    request(url, options, resolve).on("error", reject).end(body);
  });

  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) throw new Error(`its reply passes ${MAX_REPLY_BYTES} bytes`);
    chunks.push(chunk);
    onData();
  }
  let bytes = Buffer.concat(chunks);
  if (response.headers["content-encoding"] === "gzip") {
    bytes = await promisify(gunzip)(bytes, { maxOutputLength: MAX_REPLY_BYTES });
  }
  return {
    status: response.statusCode ?? 0,
    retryAfter: response.headers["retry-after"],
    body: new TextDecoder().decode(bytes),
  };
}
