import { transfer } from "comlink";
import type { SourceRecord } from "@/lib/sources/source";
import { release } from "@/lib/threads/hand-over";
import { serveParent } from "@/lib/threads/threads";
import { toColumns } from "./columns";
import { Summariser, type SummariserSettings } from "./summariser";

let summariser: Summariser;

async function start(settings: SummariserSettings): Promise<void> {
  summariser = await Summariser.load(settings);
}

function summarise(records: SourceRecord[]) {
  const { rows, texts, attributes } = summariser.summarise(records);
  release(records);
  return transfer({ columns: toColumns(rows), texts, attributes }, texts ? [texts.bytes.buffer] : []);
}

const service = { start, summarise };

export type SummaryService = typeof service;

serveParent(service);
