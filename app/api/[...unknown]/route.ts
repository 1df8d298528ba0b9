import { refuse } from "@/app/api/reply";
import { UNKNOWN_ROUTE } from "@/lib/replies/replies";

export function GET(): Response {
  return refuse(UNKNOWN_ROUTE);
}
