import { JsonSpeller } from "@/lib/codecs/pickle/to-json";
import { parsePythonJson } from "@/lib/codecs/python-json";
import { isJsonObject, type Json, type JsonObject, setOwn } from "@/lib/model/json";
import type { FieldValue } from "@/lib/sources/source";
import { BLOB_COLUMNS } from "./tables";

type Row = Record<string, FieldValue>;

/** Columns that the model has a place of its own for. */
const NOT_ATTRIBUTES = new Set([
  ...BLOB_COLUMNS,
  ...["prompt", "response", "message_list", "messages"],
  ...["chosen", "rejected", "chosen_message_list", "rejected_message_list"],
]);
const JSON_COLUMNS = new Set(["raw_task", "task_desc"]);

/** From 0.4.0 a row has columns for parts of its eid, and they win over the blob even when NULL. */
export function columnsOverrideBlob(row: Row): boolean {
  return "msg_id" in row;
}

export function columnAttributes(row: Row): JsonObject {
  const speller = new JsonSpeller();
  const attributes: JsonObject = {};
  for (const name in row) {
    const value = row[name] ?? null;
    if (NOT_ATTRIBUTES.has(name) || (name === "reward" && columnReward(row) !== undefined)) continue;
    if (name === "reward" && value === null) continue;
    const json = JSON_COLUMNS.has(name) ? jsonColumn(value) : speller.spell(value);
    setOwn(attributes, name === "id" ? "row_id" : name, json);
  }
  return attributes;
}

export function columnReward({ reward }: Row): number | undefined {
  return typeof reward === "number" || typeof reward === "bigint" ? Number(reward) : undefined;
}

/** The copies of a row's text that the older tables keep in columns. */
export function columnText(row: Row): { prompt?: string; response?: string; messages?: Json[] } {
  const messages = jsonColumn(row.message_list ?? row.messages ?? null);
  return {
    prompt: typeof row.prompt === "string" ? row.prompt : undefined,
    response: typeof row.response === "string" ? row.response : undefined,
    messages: Array.isArray(messages) ? messages : undefined,
  };
}

export function applyOverrides(attributes: JsonObject, columns: JsonObject): void {
  const { task_id: task = null, run_id: run = null, msg_id: suffix = null, model_version: version = null } = columns;
  if (isJsonObject(attributes.eid)) Object.assign(attributes.eid, { task, run, suffix });
  attributes.info ??= {};
  if (isJsonObject(attributes.info)) attributes.info.model_version = version;
}

function jsonColumn(value: FieldValue): Json {
  try {
    if (typeof value === "string") return parsePythonJson(value);
  } catch {
    // Text that is not JSON stays text.
  }
  return new JsonSpeller().spell(value);
}
