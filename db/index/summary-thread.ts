import { giveWay } from "@/lib/threads/threads";

// Before the rest is loaded, as that happens just while a run's first page is being drawn.
giveWay();
void import("./summary-service");
