import { createHmac, hash, randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { ACCESS_PARAM } from "@/lib/url/params";
import { askForToken } from "./ask-for-token";
import { refuse } from "./refuse";

const COOKIE_SECONDS = 30 * 24 * 60 * 60;
const MAX_FORM_BYTES = 4096;

export function randomToken(): string {
  return randomBytes(24).toString("hex");
}

/** Lets in only those who know the token. */
export class Access {
  private readonly cookie: { name: string; value: string };
  private readonly passes = new Set<string>();

  constructor(readonly token: string) {
    const derive = (purpose: string) => createHmac("sha256", token).update(purpose).digest("hex");
    // Browsers share cookies between ports, so each token has a name of its own.
    this.cookie = { name: `rollscope-${derive("name").slice(0, 8)}`, value: derive("cookie") };
  }

  /** Stands for the token once. Other users of a machine can read the address that a browser was started with. */
  singlePass(): string {
    const pass = randomToken();
    this.passes.add(pass);
    return pass;
  }

  /** Returns false if it has answered the request itself. The token never gets as far as a page. */
  async admit(request: IncomingMessage, response: ServerResponse): Promise<boolean> {
    const { pathname, searchParams: query } = new URL(`http://localhost${request.url}`);
    const isPage = !/^\/(api|_next)\//.test(pathname);
    const isForm = isPage && request.method === "POST";
    const offered = isForm
      ? tokenIn((await readForm(request)).get(ACCESS_PARAM) ?? "")
      : (query.get(ACCESS_PARAM) ?? undefined);
    const isRight = offered !== undefined && (areEqual(offered, this.token) || this.passes.delete(offered));
    if (!isRight && !this.isKnown(request)) {
      response.setHeader("www-authenticate", "Bearer");
      if (isPage) return askForToken(response, offered !== undefined);
      const message = "This server needs its access token. Send it as Authorization: Bearer TOKEN.";
      return refuse(response, 401, "unauthorized", message);
    }
    if (offered === undefined) return true;

    query.delete(ACCESS_PARAM);
    request.url = pathname + (query.size > 0 ? `?${query}` : "");
    if (isPage) response.setHeader("set-cookie", this.cookieFor(request));
    if (!isPage || !(isForm || request.headers.accept?.includes("text/html"))) return true;
    response.writeHead(303, { location: `.${request.url}` }).end();
    return false;
  }

  private isKnown({ headers: { authorization = "", cookie = "" } }: IncomingMessage): boolean {
    const [, bearer] = /^Bearer +(.+)$/i.exec(authorization) ?? [];
    const { name, value } = this.cookie;
    return (
      (bearer !== undefined && areEqual(bearer, this.token)) ||
      cookie.split(/; */).some((pair) => areEqual(pair, `${name}=${value}`))
    );
  }

  /** With no path, a browser takes the page's folder, which is a proxy's prefix even where we never see it. */
  private cookieFor({ headers }: IncomingMessage): string {
    const secure = headers["x-forwarded-proto"] === "https" ? "; Secure" : "";
    return `${this.cookie.name}=${this.cookie.value}; Max-Age=${COOKIE_SECONDS}; HttpOnly; SameSite=Lax${secure}`;
  }
}

function areEqual(a: string, b: string): boolean {
  return timingSafeEqual(hash("sha256", a, "buffer"), hash("sha256", b, "buffer"));
}

/** People paste the whole address that was printed. */
function tokenIn(typed: string): string {
  return (URL.canParse(typed) && new URL(typed).searchParams.get(ACCESS_PARAM)) || typed.trim();
}

async function readForm(request: IncomingMessage): Promise<URLSearchParams> {
  let body = "";
  for await (const chunk of request) if (body.length < MAX_FORM_BYTES) body += chunk;
  return new URLSearchParams(body);
}
