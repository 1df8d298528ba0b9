import { isUtf8 } from "node:buffer";
import { basename } from "node:path";
import { parsePythonJson } from "@/lib/codecs/python-json";
import type { Format, JsonReader } from "@/lib/formats/format";
import { idInStep } from "@/lib/formats/id-in-step";
import { fillInProblem } from "@/lib/formats/implied-problem";
import type { Experience, Kind } from "@/lib/model/experience";
import { isJsonObject, type Json, type JsonObject } from "@/lib/model/json";
import { PastLimit } from "@/lib/model/limits";
import { messageOf } from "@/lib/model/user-error";
import type { RecordPlace, SourceRecord } from "@/lib/sources/source";
import { cutText } from "@/lib/tokens/plain-text";

const LISTED_KEYS = 24;
const KEPT_CHARACTERS = 100_000;
/** One record of this size can hold thousands of experiences, which are asked for a few at a time. */
const REMEMBERED_FROM_BYTES = 1 << 20;

/** A format whose records are JSON objects. */
export function jsonFormat(name: string, json: JsonReader, layout: Pick<Format, "seriesOf" | "ignores"> = {}): Format {
  const identifyBroken = ({ file, ordinal }: RecordPlace) => {
    const step = layout.seriesOf?.(file)?.step;
    return { id: idInStep(step, ordinal), step };
  };
  const reader = { identifyBroken, ...json };
  let last: { key: string; bytes: Buffer; experiences: Experience[] } | undefined;
  const decode = (record: SourceRecord, kind: Kind) => {
    const { place, fields, error } = record;
    if (!place || !(fields.json instanceof Uint8Array)) throw new Error(`the format ${name} reads only JSON files`);
    const bytes = Buffer.from(fields.json.buffer, fields.json.byteOffset, fields.json.length);
    if (error !== undefined) return [unreadable(reader, bytes.toString(), place, kind, error)];
    if (bytes.length < REMEMBERED_FROM_BYTES) return decodeJson(name, reader, bytes, place, kind);
    const key = JSON.stringify(place);
    if (last?.key !== key || !last.bytes.equals(bytes)) {
      last = { key, bytes, experiences: decodeJson(name, reader, bytes, place, kind) };
    }
    return last.experiences;
  };
  return { name, json, decode, ...layout };
}

export function describeKeys(record: JsonObject): string {
  const keys = Object.keys(record).map((key) => cutText(key, 60));
  const more = keys.length - LISTED_KEYS;
  return keys.length === 0 ? "none" : keys.slice(0, LISTED_KEYS).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

function decodeJson(name: string, reader: JsonReader, bytes: Buffer, place: RecordPlace, kind: Kind): Experience[] {
  const text = bytes.toString();
  try {
    const record = parseRecord(text);
    if (!isJsonObject(record)) throw new Error("it is not a JSON object");
    if (!(reader.accepts ?? reader.recognise)(record)) {
      throw new Error(`it is no ${name} record (its keys are: ${describeKeys(record)})`);
    }
    const experiences = reader.read(record, place);
    const isGarbled = text.includes("\ufffd") && !isUtf8(bytes);
    for (const experience of experiences) {
      fillInProblem(experience);
      if (isGarbled) {
        const message = `Line ${place.line} is not valid UTF-8, so some bytes show as \ufffd. Save the file as UTF-8.`;
        experience.warnings.push({ code: "unusable-value", message });
      }
    }
    return experiences;
  } catch (error) {
    return [unreadable(reader, text, place, kind, messageOf(error))];
  }
}

function unreadable(reader: JsonReader, text: string, place: RecordPlace, kind: Kind, fault: string): Experience {
  return {
    id: String(place.ordinal),
    kind,
    ...reader.identifyBroken?.(place),
    attributes: { stored_text: cutText(text, KEPT_CHARACTERS) },
    warnings: [],
    error: `Line ${place.line} of ${basename(place.file)} cannot be read: ${fault}.`,
  };
}

function parseRecord(text: string): Json {
  try {
    return parsePythonJson(text);
  } catch (error) {
    if (error instanceof PastLimit) throw error;
    throw new Error(`it is not valid JSON (${messageOf(error).replace(/\s+/g, " ")})`);
  }
}
