import type { TokenIds } from "@/lib/model/experience";

/** Ids with each one named once. Token i has the id `distinct[places[i]]`. */
export interface DistinctIds {
  distinct: number[];
  places: Uint16Array | Uint32Array;
}

export function distinctIds(ids: TokenIds): DistinctIds {
  const placeOf = new Map<number, number>();
  const places = new Uint32Array(ids.length);
  for (let index = 0; index < ids.length; index++) {
    const id = ids[index] ?? 0;
    let place = placeOf.get(id);
    if (place === undefined) {
      place = placeOf.size;
      placeOf.set(id, place);
    }
    places[index] = place;
  }
  return { distinct: [...placeOf.keys()], places };
}
