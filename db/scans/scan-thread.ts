import { workerData } from "node:worker_threads";
import { serveParent } from "@/db/threads/threads";
import { Prober } from "./prober";

serveParent(new Prober(workerData.job, workerData.port));
