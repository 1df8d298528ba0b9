import { buildCli } from "@/scripts/build-cli.mjs";

/** Builds the command, so that no test runs a stale one. */
export default async function setUp() {
  await buildCli();
}
