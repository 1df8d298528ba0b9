import { isJsonObject, type Json, objectOf } from "@/lib/model/json";
import { ByteReader } from "./byte-reader";
import { isDtype } from "./dtype";
import { checkJsonBounds } from "./json-bounds";
import { PyObject, type PyValue } from "./pickle/values";
import { rowMajor, Tensor } from "./tensor";

/** Tensors by name. One of an unknown dtype stays an inert record, so that it cannot fail the others. */
export function readSafetensors(bytes: Uint8Array): Map<string, PyValue> {
  const reader = new ByteReader(bytes, "the safetensors data");
  const header = parseHeader(reader.take(reader.u64()).toString("utf8"));
  if (!isJsonObject(header)) throw new Error("the safetensors header is not a JSON object");
  const data = reader.bytes.subarray(reader.position);

  const tensors = new Map<string, PyValue>();
  for (const [name, entry] of Object.entries(header)) {
    if (name === "__metadata__") continue;
    const { dtype, shape, data_offsets: offsets } = objectOf(entry);
    if (typeof dtype !== "string" || !isCounts(shape) || !isCounts(offsets) || offsets.length !== 2) {
      throw new Error(`tensor "${name}" lacks a valid dtype, shape or data_offsets`);
    }
    const [begin = 0, end = 0] = offsets;
    if (begin > end || end > data.length) {
      throw new Error(`tensor "${name}" lies at bytes ${begin} to ${end}, but the data has ${data.length}`);
    }
    tensors.set(
      name,
      isDtype(dtype)
        ? new Tensor(dtype, rowMajor(shape), data.subarray(begin, end))
        : new PyObject("safetensors.Tensor", [dtype, shape]),
    );
  }
  return tensors;
}

function parseHeader(text: string): Json {
  checkJsonBounds(text);
  try {
    return JSON.parse(text);
  } catch {
    throw new Error("the safetensors header is not valid JSON");
  }
}

function isCounts(value: Json | undefined): value is number[] {
  return Array.isArray(value) && value.every((n) => typeof n === "number" && Number.isInteger(n) && n >= 0);
}
