import type { IncomingMessage, ServerResponse } from "node:http";
import { isLoopback } from "./listen";
import { requireFromWeb } from "./require-from-web";

type Middleware = (request: IncomingMessage, response: ServerResponse, next: () => void) => void;

/** Packed tokens shrink by only half, and on one machine that takes far longer than sending them does. */
const PAGES_OF_TOKENS = ["/experiences", "/experience"];

let gzip: Middleware | undefined;

/** Compresses what is then written to the response, where that is worth its time. */
export function compress(path: string, request: IncomingMessage, response: ServerResponse): void {
  if (PAGES_OF_TOKENS.includes(path) && isFromThisMachine(request)) return;
  gzip ??= requireFromWeb("next/dist/compiled/compression")();
  gzip?.(request, response, () => {});
}

function isFromThisMachine({ socket, headers }: IncomingMessage): boolean {
  // A browser at the far end of a tunnel also comes from loopback.
  if (process.env.SSH_CONNECTION) return false;
  return isLoopback(socket.remoteAddress ?? "") && !headers["x-forwarded-for"] && !headers.forwarded;
}
