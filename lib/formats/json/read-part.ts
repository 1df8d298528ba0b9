import { basename } from "node:path";
import type { Experience } from "@/lib/model/experience";
import { MAX_VALUES, PastLimit } from "@/lib/model/limits";
import { messageOf } from "@/lib/model/user-error";
import type { RecordPlace } from "@/lib/sources/source";

/** About what an empty one takes in memory. */
const VALUES_AN_EXPERIENCE = 200;

/** Reads one of a record's experiences, so that a fault in it does not hide the others. */
export function orUnreadable(
  place: RecordPlace,
  known: Pick<Experience, "id"> & Partial<Experience>,
  read: () => Experience,
): Experience {
  try {
    return read();
  } catch (error) {
    const where = `${known.id}, at line ${place.line} of ${basename(place.file)},`;
    return {
      kind: "rollout",
      attributes: {},
      warnings: [],
      ...known,
      error: `${where} cannot be read: ${messageOf(error)}.`,
    };
  }
}

/** As `orUnreadable`, for experiences that each copy what the record stores once, such as a prompt. */
export function sharingReader(): typeof orUnreadable {
  let values = 0;
  return (place, known, read) => {
    const experience = orUnreadable(place, known, read);
    const { tokens, messages = [], attributes } = experience;
    values += VALUES_AN_EXPERIENCE + (tokens?.ids.length ?? 0) + messages.length;
    for (const value of Object.values(attributes)) values += Array.isArray(value) ? value.length : 1;
    if (values > MAX_VALUES) throw new PastLimit("its experiences together are past", MAX_VALUES, "values");
    return experience;
  };
}
