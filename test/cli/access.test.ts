import { readdirSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { rollscope, startCli } from "@/test/support/cli";
import { fixture, ROOT } from "@/test/support/fixtures";
import { writeLines } from "@/test/support/json-runs";

async function serve(variables, ...args) {
  for (const [name, value] of Object.entries({ ROLLSCOPE_TOKEN: "", SSH_CONNECTION: "", ...variables }))
    vi.stubEnv(name, value);
  const { output } = startCli("--port", "0", "--no-open", ...args);
  await expect.poll(() => output.stdout).toContain("\n");
  const url = new URL(output.stdout);
  const get = (path, headers = {}) =>
    new Promise((resolve, reject) => {
      const onResponse = async (response) =>
        resolve({ status: response.statusCode, headers: response.headers, body: await text(response) });
      request({ host: url.hostname, port: url.port, path, headers }, onResponse).on("error", reject).end();
    });
  return { url, output, get };
}

const SOURCE = fixture("gen-c-0.5.1");
const ROUTES = readdirSync(join(ROOT, "app"), { recursive: true, encoding: "utf8" }).flatMap((file) =>
  /(^|\/)(page\.tsx|route\.ts)$/.test(file) ? `/${file.replace(/\/?\w+\.tsx?$/, "")}` : [],
);

test("off loopback, a token is made up, and every route demands it", async () => {
  const { url, output, get } = await serve({}, SOURCE, "--host", "0.0.0.0");
  const token = url.searchParams.get("access_token");
  expect([url.hostname, token]).toEqual(["127.0.0.1", expect.stringMatching(/^[0-9a-f]{48}$/)]);
  expect(output.stderr).toContain("not encrypted");
  expect(ROUTES).toEqual(expect.arrayContaining(["/", "/experience", "/api/export", "/api/access"]));
  for (const path of [...ROUTES, "/icon.svg", "/?access_token=", "/api/status?access_token=x"]) {
    expect([path, (await get(path, { authorization: "Bearer x", rsc: "1" })).status]).toEqual([path, 401]);
  }
  expect(JSON.parse((await get("/api/status")).body).error.code).toBe("unauthorized");
  expect((await get("/api/status", { authorization: `Bearer ${token}`, host: "node17.cluster" })).status).toBe(200);

  const exchange = await get(`/experiences?page=2&access_token=${token}`, {
    accept: "text/html",
    "x-forwarded-proto": "https",
  });
  expect([exchange.status, exchange.headers.location]).toEqual([303, "./experiences?page=2"]);
  const [cookie] = exchange.headers["set-cookie"];
  expect(cookie).toMatch(/HttpOnly; SameSite=Lax; Secure$/);
  expect(cookie).not.toContain(token);
  expect((await get("/api/status", { cookie: `a=b; ${cookie.split(";")[0]}` })).status).toBe(200);
  expect((await get("/api/status", { cookie: `${cookie.split("=")[0]}=0` })).status).toBe(401);
  const direct = await get(`/${url.search}`);
  expect([direct.status, direct.body.includes(token)]).toEqual([200, false]);
});

test("ROLLSCOPE_TOKEN guards loopback too, which still refuses foreign names", async () => {
  const { url, get } = await serve({ ROLLSCOPE_TOKEN: "mine" }, SOURCE);
  const authorization = "Bearer mine";
  const replies = await Promise.all(
    [{}, { authorization }, { authorization, host: "other.example" }].map((headers) => get("/api/status", headers)),
  );
  expect([url.search, ...replies.map(({ status }) => status)]).toEqual(["?access_token=mine", 401, 200, 403]);
});

test("an SSH login gets its tunnel, pages get a strict policy, and no route opens a path", async () => {
  const { url, output, get } = await serve({ SSH_CONNECTION: "192.0.2.1 5000 192.0.2.2 2222", USER: "ann" }, SOURCE);
  expect((await get("/experiences", { "accept-encoding": "gzip" })).headers["content-encoding"]).toBe("gzip");
  expect(url.search).toBe("");
  expect(output.stderr).toContain(`ssh -L ${url.port}:127.0.0.1:${url.port} -N -p 2222 ann@`);

  const policies = await Promise.all(
    ["/", "/"].map(async (path) => (await get(path)).headers["content-security-policy"]),
  );
  expect(policies[0]).toMatch(/^default-src 'none';.* script-src 'self' 'nonce-[^ ]+'; style-src 'self';/);
  expect(policies[0]).not.toBe(policies[1]);

  const other = writeLines("other.jsonl", [{ response: "unnamed" }]);
  for (const path of [
    `/api/experiences?run=${other}`,
    `/api/export?run=${other}`,
    "/_next/image?url=/icon.svg&w=64&q=75",
  ]) {
    expect([path, (await get(path)).status]).toEqual([path, 404]);
  }
  expect((await get("/_next/static/../../../../package.json")).body).not.toContain('"private"');
});

test("scripts are sent gzipped and cached for good, and pages of tokens are gzipped for a proxy but not for this machine", async () => {
  const { get } = await serve({}, fixture("grpo-run"));
  const script = /_next\/static\/[^"]+\.js/.exec((await get("/experiences")).body)?.[0];
  const gzip = { "accept-encoding": "gzip" };
  expect((await get(`/${script}`, gzip)).headers).toMatchObject({
    "content-encoding": "gzip",
    "cache-control": expect.stringContaining("immutable"),
  });
  const encodingOf = async (path, headers) => (await get(path, headers)).headers["content-encoding"];
  expect(await encodingOf(`/${script}`, {})).toBeUndefined();
  expect(await encodingOf("/groups", gzip)).toBe("gzip");
  expect(await encodingOf("/experiences", gzip)).toBeUndefined();
  expect(await encodingOf("/experiences", { ...gzip, "x-forwarded-for": "127.0.0.1" })).toBe("gzip");
});

test("a download is the command's export, whole, and a bad request gets its error", async () => {
  const source = fixture("grpo-run");
  const { get } = await serve({}, source);
  for (const format of ["jsonl", "csv"]) {
    const { headers, body } = await get(`/api/export?format=${format}&where=verify&sort=-reward`);
    expect(body).toBe(
      (await rollscope("export", source, "--format", format, "--where", "verify", "--sort", "-reward")).stdout,
    );
    expect(body.length).toBeGreaterThan(10_000);
    expect(headers).toMatchObject({
      "content-disposition": `attachment; filename="grpo-run_experience_buffer-verify.${format}"`,
      "transfer-encoding": "chunked",
    });
  }
  const failures = await Promise.all(["format=exe", "where=reward%3C"].map((query) => get(`/api/export?${query}`)));
  expect(failures.map(({ body }) => JSON.parse(body).error.code)).toEqual(["bad-parameter", "bad-filter"]);
});
