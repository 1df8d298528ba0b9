import type { ServerResponse } from "node:http";

/** Answers in the shape of the JSON routes' errors. */
export function refuse(response: ServerResponse, status: number, code: string, message: string): false {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error: { code, message } }));
  return false;
}
