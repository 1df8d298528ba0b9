import { asNumber, asNumbers } from "@/lib/codecs/pickle/arrays";
import { fieldsOf, type PyDict, type PyValue } from "@/lib/codecs/pickle/values";
import { TorchFile } from "@/lib/codecs/torch-file";
import type { Numbers } from "@/lib/model/align";
import { PastLimit } from "@/lib/model/limits";
import { describeFile, readRange } from "@/lib/sources/raw-file";

const HEAD_BYTES = 4096;
/** These can dwarf the rest of a file. */
const BULKY = /^(rollout_routed_experts|rollout_indexer_topk|rollout_top_p_token_|multimodal_)/;

/** One sample, as one of the trainer's files has it. */
export interface TrainerRow {
  fields: PyDict;
  index: number | undefined;
  /** In the rollout file. */
  position: number | undefined;
  /** Where context parallelism has sliced its float arrays. */
  slice?: { rank: number; ranks: number; isPadded: boolean };
}

export interface TrainerFile {
  rows: TrainerRow[];
  rawRewards: PyValue[];
}

export type DumpFile = { step: number | undefined } & (
  | { samples: PyValue[]; metadata: PyValue | undefined }
  | TrainerFile
);

/** Undefined for a torch file that is no dump, such as a checkpoint. */
export function readDumpFile(path: string): DumpFile | undefined {
  const file = new TorchFile((offset, length) => readRange(path, offset, length), describeFile(path).size);
  if (!/rollout_id|rollout_data|samples/.test(file.head(HEAD_BYTES).toString("latin1"))) return undefined;
  const top = fieldsOf(file.load(BULKY));
  if (!top) return undefined;
  const step = asNumber(top.get("rollout_id"));
  const [samples, columns] = [top.get("samples"), fieldsOf(top.get("rollout_data"))];
  if (columns) return { step, rows: rowsOfRank(columns, top), rawRewards: listOf(columns.get("raw_reward")) };
  if (!Array.isArray(samples)) return undefined;
  for (const sample of samples) dropBulk(fieldsOf(sample));
  if (!top.has("format_version")) return { step, samples, metadata: top.get("metadata") };
  const rows = samples.map((sample): TrainerRow => {
    const fields = fieldsOf(sample) ?? new Map();
    return { fields, index: asNumber(fields.get("sample_index")), position: asNumber(fields.get("rollout_position")) };
  });
  return { step, rows, rawRewards: listOf(top.get("raw_reward")) };
}

/** For work on the whole file, which must outlast a sample that is refused when it is read. */
export function tokensOrNone(stored: PyValue | undefined): Numbers {
  try {
    return asNumbers(stored) ?? [];
  } catch (error) {
    if (error instanceof PastLimit) return [];
    throw error;
  }
}

function rowsOfRank(columns: PyDict, top: PyDict): TrainerRow[] {
  const count = listOf(columns.get("tokens")).length;
  // `raw_reward` lists the whole batch, even where that is as long as this rank's share.
  const perRow = [...columns].filter(([key, values]) => key !== "raw_reward" && listOf(values).length === count);
  const [rank, ranks = 1] = [asNumber(top.get("cp_rank")), asNumber(top.get("cp_size"))];
  const slice =
    rank !== undefined && ranks > 1 ? { rank, ranks, isPadded: top.get("qkv_format") === "bshd" } : undefined;
  return Array.from({ length: count }, (_, nth) => {
    const fields: PyDict = new Map(perRow.map(([key, values]) => [key, listOf(values)[nth] ?? null]));
    dropBulk(fields);
    return { fields, index: asNumber(fields.get("sample_indices")), position: undefined, slice };
  });
}

function dropBulk(fields: PyDict | undefined): void {
  for (const [key, value] of fields ?? []) {
    if (value === null || typeof key !== "string" || !BULKY.test(key)) continue;
    fields?.set(key, new Map([["$omitted", "it can be far larger than the rest of the sample"]]));
  }
}

function listOf(value: PyValue | undefined): PyValue[] {
  return Array.isArray(value) ? value : [];
}
