import type { Columns } from "@/db/columns/columns";
import type { Selection } from "./selection";

/** Keeps each run's last answer to one kind of question until its index changes, as people come back to a page. */
export class LastAnswer<T> {
  private readonly kept = new WeakMap<Columns, { question: string; answer: T }>();

  /** `details` is whatever decides the answer besides the selection. The answer must never be changed. */
  to(selection: Selection, details: unknown, work: () => T): T {
    return selection.read(({ columns }) => {
      // A scan's hits are not in the index.
      if (selection.query.hasScans) return work();
      const question = JSON.stringify([selection.text, details]);
      const known = this.kept.get(columns);
      const answer = known?.question === question ? known.answer : work();
      this.kept.set(columns, { question, answer });
      return answer;
    });
  }
}
