import { existsSync } from "node:fs";
import { codeOf, messageOf, UserError } from "@/lib/model/user-error";
import { fileIsGone } from "@/lib/sources/raw-file";

export function isCorruption(error: unknown): boolean {
  return codeOf(error).startsWith("SQLITE_CORRUPT");
}

/** Turns a failure to read the file into a message with its remedy. Other errors pass through. */
export function explainFailure(path: string, error: unknown): unknown {
  const code = codeOf(error);
  if (code === "ENOENT") return fileIsGone(path);
  if (code === "SQLITE_CANTOPEN" && existsSync(`${path}-wal`) && !existsSync(`${path}-shm`)) {
    return new UserError(
      `${path} has a -wal file but no -shm file, and Rollscope creates nothing beside a source. ` +
        `An empty one will do: run \`touch ${path}-shm\`, on a copy if the folder is read-only.`,
    );
  }
  if (code === "EACCES" || code === "SQLITE_CANTOPEN" || code === "SQLITE_READONLY_DIRECTORY") {
    return new UserError(`${path} cannot be opened for reading. Check its permissions and its folder's, or copy it.`);
  }
  if (code === "SQLITE_READONLY_ROLLBACK") {
    return new UserError(
      `${path} holds a write that was interrupted, and undoing it would change the file. Copy it and its -journal ` +
        'file to another folder, run `sqlite3 COPY "pragma quick_check"`, and open the copy.',
    );
  }
  if (isCorruption(error) || code === "SQLITE_NOTADB") {
    return new UserError(
      `${path} is damaged or cut short (${messageOf(error)}). If it is a copy, copy it again while nothing writes ` +
        "to it. Otherwise salvage it with `sqlite3 FILE .recover | sqlite3 NEW.db`.",
    );
  }
  if (code === "ERR_DLOPEN_FAILED" || /bindings file/.test(messageOf(error))) {
    return new UserError("The SQLite addon is not built for this Node.js. Run `npm rebuild better-sqlite3`.");
  }
  if (code.startsWith("SQLITE_")) {
    return new UserError(`${path} cannot be read (${messageOf(error)}). Check that it is still the same database.`);
  }
  return error;
}
