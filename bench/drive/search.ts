import assert from "node:assert/strict";
import type { Phrase } from "@/bench/data/phrases";
import { type ListReply, type Server, until } from "./server";

/** A page asks every 400 ms. Asking much more often would take time from a long search. */
const POLL_MS = { end: 100, "first hits": 10 };

/** Milliseconds until the search has ended, or until a reply holds a hit. */
export async function timeSearch(server: Server, phrase: Phrase, upTo: "end" | "first hits"): Promise<number> {
  const where = `response contains "${phrase.text.toLowerCase()}"`;
  const started = performance.now();
  const { items, total, complete } = await until(
    () => server.json<ListReply>("experiences", { where }),
    (reply) => reply.complete || (upTo === "first hits" && reply.items.length > 0),
    POLL_MS[upTo],
  );
  const elapsed = performance.now() - started;
  // A search goes on by itself, and would slow the next one.
  if (!complete) await fetch(server.url("api/search"), { method: "DELETE" });
  if (complete) assert.equal(total, phrase.rows.length, `The count of hits for ${where} is wrong`);
  const expected = phrase.rows.slice(0, Math.max(items.length, 1)).map(server.dataset.idOf);
  assert.deepEqual(
    items.map(({ id }) => id),
    expected,
  );
  return elapsed;
}
