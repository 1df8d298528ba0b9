// The build bundles and runs this, so that a first start need not parse the bundled tokenizer's 11 MB of JSON.
import { shipPieces } from "@/lib/tokens/loading/piece-cache";

await shipPieces(process.argv[2] ?? "");
