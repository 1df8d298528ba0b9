import { type Pickled, pickle, u64 } from "./pickle";

type Tensors = Record<string, { dtype: string; data: Int32Array | Float32Array | Uint8Array }>;

function safetensors(tensors: Tensors): Buffer {
  let end = 0;
  const entries = Object.entries(tensors).map(([name, { dtype, data }]) => {
    end += data.byteLength;
    return [name, { dtype, shape: [data.length], data_offsets: [end - data.byteLength, end] }];
  });
  const json = JSON.stringify(Object.fromEntries(entries));
  const header = Buffer.from(json.padEnd(Math.ceil(json.length / 8) * 8));
  const bodies = Object.values(tensors).map(({ data }) => Buffer.from(data.buffer, data.byteOffset, data.byteLength));
  return Buffer.concat([u64(header.length), header, ...bodies]);
}

/** One experience as Trinity 0.5 stores it. */
export function trxpBlob(item: Pickled, tensors: Tensors): Buffer {
  const parts = [pickle({ version: 1, num_items: 1, items: [item] }), safetensors(tensors)];
  return Buffer.concat([Buffer.from("TRXP\x01"), ...parts.map((part) => u64(part.length)), ...parts]);
}
