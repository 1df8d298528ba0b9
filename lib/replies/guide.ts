/** Something worth seeing in a bundled sample. */
export interface GuideEntry {
  /** It is offered only while this run is open. */
  run: string;
  title: string;
  link: string;
}
