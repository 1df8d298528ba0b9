import { expect, test } from "vitest";
import { release } from "@/lib/threads/hand-over";

const PLACE = { file: "run.jsonl", ordinal: 1, line: 1 };

test.for([
  ["a blob with a buffer of its own", () => Buffer.alloc(100), undefined, true],
  ["a line of a file's batch", () => Buffer.alloc(100_000).subarray(10, 20), PLACE, true],
  ["a line in Node's pool of small buffers", () => Buffer.from("{}"), PLACE, false],
  [
    "a blob within a server's reply, which its driver still reads",
    () => Buffer.alloc(100_000).subarray(10, 20),
    undefined,
    false,
  ],
])("%s is taken from its thread only if nothing else can use its memory", ([, make, place, isTaken]) => {
  const bytes = make();
  release([{ locator: "1", revision: "", fields: { bytes }, place }]);
  expect(bytes.length === 0).toBe(isTaken);
});
