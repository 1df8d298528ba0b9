import { connection } from "next/server";
import { UNKNOWN_ROUTE } from "@/lib/replies/replies";
import { framedFailure } from "./failure-page";

// Next draws this beside every page in case it is needed, and sets its status itself.
export default async function NotFound() {
  await connection();
  return framedFailure(UNKNOWN_ROUTE, null);
}
