import type { GroupDetail } from "./analyses";
import type { Serialized } from "./replies";
import type { ThresholdBounds } from "./speculation";

/** A file with more is too slow to open and too large to send. */
export const SAVED_EXPERIENCES = 1000;

/** What a saved page says of the experiences in it. */
export interface SavedPage {
  run: string;
  where: string;
  sort: string;
  /** How many the filter kept, of which the page may have only the first. */
  total: number;
  synthetic: boolean;
  /** What the dashboard would have warned of. */
  notices: string[];
  thresholdBounds?: ThresholdBounds;
  /** If they are all of one group. */
  group?: { id: string; detail: Serialized<GroupDetail> };
}
