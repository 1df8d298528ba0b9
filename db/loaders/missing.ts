import { QueryError } from "@/db/queries/query";
import type { Run } from "@/db/runs/run";

export function missing(run: Run, what: "group" | "problem" | "tree", id: string | null): QueryError {
  if (id === null)
    return new QueryError({ code: "bad-parameter", message: `The link names no ${what}. Add id=… to it.` });
  if (!run.settled)
    return new QueryError({ code: "not-indexed-yet", message: `Indexing has not reached the ${what} "${id}" yet.` });
  const rewarded = what === "problem" ? " with a reward that the filter keeps" : "";
  return new QueryError({ code: `unknown-${what}`, message: `${run.name} has no ${what} "${id}"${rewarded}.` });
}
