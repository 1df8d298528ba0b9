import { basename } from "node:path";
import type { PyValue } from "@/lib/codecs/pickle/values";
import { Unfinished } from "@/lib/codecs/range-reader";
import type { Numbers } from "@/lib/model/align";
import { groupBy } from "@/lib/model/lists";
import { messageOf } from "@/lib/model/user-error";
import { readDumpFile, type TrainerFile, type TrainerRow, tokensOrNone } from "./dump-file";

/** What the trainer's files of one step hold, whichever way they split it. */
export class TrainerStep {
  readonly rows: TrainerRow[] = [];
  /** In the order of the rollout file. */
  rawRewards: PyValue[] = [];
  /** Why each file that could not be read was left out. */
  readonly faults: string[] = [];
  private readonly byPosition: Map<number | undefined, TrainerRow[]>;
  private readonly byIndex: Map<number | undefined, TrainerRow[]>;

  /** `first` is a file that has been read already. */
  constructor(paths: string[], step: number | undefined, first?: TrainerFile) {
    if (first) this.add(first);
    for (const path of paths) this.read(path, step);
    this.byPosition = groupBy(this.rows, ({ position }) => position);
    this.byIndex = groupBy(
      this.rows.filter(({ position }) => position === undefined),
      ({ index }) => index,
    );
  }

  /** The rows that name a sample. An index can repeat or be missing, so their tokens must agree too. */
  rowsOf(position: number | undefined, index: number | undefined, tokens: Numbers) {
    const named = (position === undefined ? undefined : this.byPosition.get(position)) ?? this.byIndex.get(index) ?? [];
    const rows = named.filter(({ fields }) => areEqual(tokensOrNone(fields.get("tokens")), tokens));
    return { rows, disagrees: rows.length === 0 && named.length > 0 && index !== undefined };
  }

  private add({ rows, rawRewards }: TrainerFile): void {
    for (const row of rows) this.rows.push(row);
    if (rawRewards.length > 0) this.rawRewards = rawRewards;
  }

  private read(path: string, step: number | undefined): void {
    try {
      const file = readDumpFile(path);
      if (file && "rows" in file && (file.step ?? step) === step) this.add(file);
    } catch (error) {
      const state = error instanceof Unfinished ? "is incomplete" : `cannot be read (${messageOf(error)})`;
      this.faults.push(`${basename(path)} ${state}`);
    }
  }
}

function areEqual(a: Numbers, b: Numbers): boolean {
  if (a.length === 0 || a.length !== b.length) return false;
  for (let index = 0; index < a.length; index++) if (a[index] !== b[index]) return false;
  return true;
}
