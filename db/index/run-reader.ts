import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import type { Experience } from "@/lib/model/experience";
import type { Source, SourceRecord, SourceStamp } from "@/lib/sources/source";
import type { Tokenizer } from "@/lib/tokens/decode";
import { configBeside } from "@/lib/tokens/loading/definition";
import type { Row } from "./columns";
import { type Summaries, Summariser } from "./summariser";

/** Null if none fits, and undefined while there are no tokens to choose one by. */
export type TokenizerAnswer = Tokenizer["origin"] | null | undefined;

/** A run's source with its summariser, which is kept in step with the tokenizer that the main thread chooses. */
export class RunReader {
  /** Tells one tokenizer from another, as texts and findings hold only for the one that they were made with. */
  tokenizerStamp = "none";

  constructor(
    readonly source: Source,
    public summariser: Summariser,
    private readonly askForTokenizer: () => Promise<TokenizerAnswer>,
    private readonly renewFiles?: () => Promise<void> | undefined,
  ) {}

  /** `indexed` is the version that the index has. Another instance may have seen files that this one has yet to hear of. */
  async stampAfter(indexed: string | undefined): Promise<SourceStamp> {
    const { source } = this;
    const stamp = await source.stamp();
    if (!indexed || indexed === stamp.version || source.onlyGrewSince?.(indexed) !== false) return stamp;
    await this.renewFiles?.();
    source.listAgain?.();
    return source.stamp();
  }

  async refreshTokenizer(): Promise<void> {
    const tokenizer = await this.askForTokenizer();
    if (tokenizer === undefined) return;
    // The config names the BOS, and may add tokens.
    const stamp = tokenizer ? JSON.stringify([tokenizer.path, configBeside(tokenizer.path)].map(stampOf)) : "none";
    if (stamp === this.tokenizerStamp) return;
    this.summariser = await Summariser.load({ ...this.summariser.settings, tokenizer });
    this.tokenizerStamp = stamp;
  }

  /** Whether rows have to be summarised again, as they are the first to need the tokenizer. `settled` is the index's. */
  async needsRedoing({ rows }: Summaries, settled: string | undefined): Promise<boolean> {
    if (settled === this.tokenizerStamp || !rows.some((row) => row.has_tokens)) return false;
    const before = this.summariser;
    await this.refreshTokenizer();
    return this.summariser !== before;
  }

  /** Saves summarising a run's first batch twice, as its first record mostly shows that it needs the tokenizer. */
  async prepareFor(first: SourceRecord): Promise<void> {
    if (this.summariser.decode(first).some(({ tokens }) => tokens)) await this.refreshTokenizer();
  }

  async load(rows: Pick<Row, "locator" | "part">[]): Promise<(Experience | undefined)[]> {
    const records = await this.source.read(rows.map(({ locator }) => locator));
    return rows.map(({ part }, nth) => records[nth] && this.summariser.decode(records[nth])[part]);
  }

  async digestAt(locator: string): Promise<string | undefined> {
    const [record] = await this.source.read([locator]);
    return record && digestOf(record);
  }
}

/** Covers the bytes of a record, which a producer never rewrites, and not the columns that it may. */
export function digestOf({ fields }: SourceRecord): string {
  const digest = createHash("sha1");
  const blobs = Object.values(fields).filter((value) => value instanceof Uint8Array);
  for (const value of blobs.length > 0 ? blobs : Object.values(fields).map(String)) digest.update(value);
  return digest.digest("hex");
}

function stampOf(path: string) {
  const stats = statSync(path, { throwIfNoEntry: false });
  return [path, stats?.size, stats?.mtimeMs];
}
