import { statSync } from "node:fs";
import type { Tokenizer } from "@/lib/tokens/decode";
import { configBeside } from "@/lib/tokens/loading/definition";
import { Summariser } from "./summariser";

/** Null if none fits, and undefined while there are no tokens to choose one by. */
export type TokenizerAnswer = Tokenizer["origin"] | null | undefined;

/** The indexer's summariser, kept in step with the tokenizer that the main thread chooses. */
export class RunChecks {
  /** Tells one tokenizer from another, as findings hold only for the one that they were made with. */
  tokenizerStamp = "none";

  constructor(
    public summariser: Summariser,
    private readonly askForTokenizer: () => Promise<TokenizerAnswer>,
  ) {}

  async refresh(): Promise<void> {
    const tokenizer = await this.askForTokenizer();
    if (tokenizer === undefined) return;
    // The config names the BOS, and may add tokens.
    const stamp = tokenizer ? JSON.stringify([tokenizer.path, configBeside(tokenizer.path)].map(stampOf)) : "none";
    if (stamp === this.tokenizerStamp) return;
    this.summariser = await Summariser.following({ ...this.summariser.recipe, tokenizer });
    this.tokenizerStamp = stamp;
  }
}

function stampOf(path: string) {
  const stats = statSync(path, { throwIfNoEntry: false });
  return [path, stats?.size, stats?.mtimeMs];
}
