import type { Range } from "@/lib/tokens/token-text";

export interface Part {
  kind: "text" | "instructions" | "thinking" | "tool-call" | "tool-result" | "attachment";
  text: string;
  /** The tool's name, or the kind of attachment. */
  title?: string;
  /** Where the text lies in the decoded sequence, if it is there. */
  range?: Range;
}

export interface Turn {
  role: string;
  parts: Part[];
  /** The content and its stop token in the decoded sequence, where a template marks them. */
  range?: Range;
  /** A template's turn that runs to the end of the sequence with no stop token. */
  unfinished?: boolean;
}

export function isModelRole(role: string): boolean {
  return ["assistant", "model", "agent", "gpt", "tester", "response"].includes(role.toLowerCase());
}

/** ChatML returns tool results in a user turn. */
export function roleOfTurn(named: string, parts: Part[]): string {
  return parts.length > 0 && parts.every(({ kind }) => kind === "tool-result") ? "tool" : named;
}
