import { StoredElements } from "./pickle/torch";
import { unpickle } from "./pickle/unpickle";
import { PyObject, type PyValue } from "./pickle/values";
import type { RangeReader } from "./range-reader";
import { ZipArchive } from "./zip";

/** What `torch.save` writes: a zip with one pickle, and an entry for the elements of each tensor storage. */
export class TorchFile {
  private readonly zip: ZipArchive;
  private readonly folder: string;

  constructor(readRange: RangeReader, fileSize: number) {
    this.zip = new ZipArchive(readRange, fileSize);
    const pickle = this.zip.names.find((name) => /^[^/]*\/data\.pkl$/.test(name));
    if (!pickle) throw new Error("it is a zip archive that torch.save did not write");
    this.folder = pickle.slice(0, -"data.pkl".length);
  }

  /** The first bytes of the pickle, in which a dict's first keys can be seen. */
  head(length: number): Buffer {
    return this.zip.read(`${this.folder}data.pkl`, 0, length);
  }

  /** Its tensors are read only when they are asked for. Arrays under `unwanted` keys may come without their data. */
  load(unwanted?: RegExp): PyValue {
    const { zip, folder } = this;
    const isBig =
      zip.sizeOf(`${folder}byteorder`) !== undefined && String(zip.read(`${folder}byteorder`, 0, 8)) === "big";
    const resolve = (id: PyValue) => {
      const [, type = null, key] = Array.isArray(id) ? id : [];
      const name = `${folder}data/${String(key)}`;
      const size = zip.sizeOf(name);
      if (size === undefined) return new PyObject("persistent_id", [id]);
      return new StoredElements(type, size, (from, length) => zip.read(name, from, length), !isBig);
    };
    return unpickle(zip.read(`${folder}data.pkl`), { resolve, unwanted });
  }
}
