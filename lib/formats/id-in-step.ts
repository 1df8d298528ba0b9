/** For a name that is unique only within its step. */
export function idInStep(step: number | undefined, name: string | number): string;
export function idInStep(step: number | undefined, name: string | undefined): string | undefined;
export function idInStep(step: number | undefined, name: string | number | undefined): string | undefined {
  if (name === undefined) return undefined;
  return step === undefined ? String(name) : `${step}/${name}`;
}
