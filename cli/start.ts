import { startAhead } from "@/lib/threads/threads";
import { installed } from "./installation";

// The command's entry. Nearly every command reads a source, and its thread can load on another core while `main` loads.
startAhead(installed.threads.source);
await import("./main");
