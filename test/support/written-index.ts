import { onTestFinished } from "vitest";
import { AttributePacker } from "@/db/index/attribute-packer";
import { IndexReader } from "@/db/index/index-reader";
import { IndexWriter } from "@/db/index/index-writer";
import { createIndex, openIndexForReading } from "@/db/index/open-index";
import { summarise } from "@/db/index/summarise";
import { registerFunctions } from "@/db/queries/filter-sql";
import { Checker } from "@/lib/checks/checker";
import { DEFAULT_THRESHOLDS } from "@/lib/checks/thresholds";
import { select } from "./json-runs";
import { scratch } from "./scratch";

const BATCH_ROWS = 1000;

/** An index that a test writes experiences to itself, and asks through a second connection. It has no source. */
export function writtenIndex() {
  const database = createIndex(scratch("run.index"));
  const index = new IndexReader(openIndexForReading(scratch("run.index")));
  onTestFinished(() => [database, index.database].forEach((each) => void each.$client.close()));
  registerFunctions(index.database);
  const writer = new IndexWriter(database, DEFAULT_THRESHOLDS);
  writer.clear("source");

  const batchOf = (experiences) => {
    const [packer, checker] = [new AttributePacker(writer.catalog()), new Checker(DEFAULT_THRESHOLDS, undefined)];
    const rows = experiences.map((given) => {
      const experience = { kind: "rollout", attributes: {}, warnings: [], ...given };
      return summarise(experience, { locator: given.id, revision: "" }, 0, packer.pack(experience.attributes), checker);
    });
    return { rows, attributes: packer.takeChanges(), followers: [] };
  };
  const run = { index, spec: {}, status: {}, tokenizer: async () => undefined, has: () => false };
  return {
    writer,
    index,
    select: (text = {}) => select(run, text),
    append(experiences) {
      for (let done = 0; done < experiences.length; done += BATCH_ROWS) {
        writer.append(null, batchOf(experiences.slice(done, done + BATCH_ROWS)), {});
      }
    },
    rewrite: (position: number, experience) => writer.rewrite(writer.at([position]), batchOf([experience])),
    ask: (statement: string) => index.database.$client.prepare(statement).raw().all(),
  };
}

/** Picks from a list, the same way in every run. */
export function picker(seed: number) {
  let state = seed;
  const fraction = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  return { fraction, pick: (values) => values[Math.floor(fraction() * values.length)] };
}
