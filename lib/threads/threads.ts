import { constants, getPriority, setPriority } from "node:os";
import { setFlagsFromString } from "node:v8";
import { type MessagePort, parentPort, Worker, type WorkerOptions } from "node:worker_threads";
import { expose, type Remote, wrap } from "comlink";
import nodeEndpoint from "comlink/dist/umd/node-adapter.js";

/** A quarter of Node's default, which every thread would fill. The less it is, the more collecting it slows the indexing. */
const YOUNG_GENERATION_MB = 12;

export interface Thread<Service> {
  thread: Worker;
  service: Remote<Service>;
  /** A call to a thread that has crashed would never return. */
  unlessCrashed<T>(call: Promise<T>): Promise<T>;
}

/** By script. */
const startedAhead = new Map<string, Worker>();

/** Has the next `startThread` of this script find it loaded. Until then it keeps no process alive, and may fail unheard. */
export function startAhead(script: string): void {
  try {
    const thread = newWorker(script).once("error", () => startedAhead.delete(script));
    thread.unref();
    startedAhead.set(script, thread);
  } catch {
    // Whoever needs the thread meets the same failure, and can explain it.
  }
}

/** Starts a thread whose script serves a `Service`. */
export function startThread<Service>(script: string, options?: WorkerOptions): Thread<Service> {
  const thread = startedAhead.get(script) ?? newWorker(script, options);
  startedAhead.delete(script);
  thread.ref();
  // Each call under way listens for its answer, and hundreds of runs may call at once.
  thread.setMaxListeners(0);
  const unlessCrashed = <T>(call: Promise<T>) =>
    new Promise<T>((resolve, reject) => {
      thread.once("error", reject);
      call.then(resolve, reject).finally(() => thread.off("error", reject));
    });
  return { thread, service: connect<Service>(thread), unlessCrashed };
}

function newWorker(script: string, options?: WorkerOptions): Worker {
  // Node 20 can abort the whole process when a thread ends while V8 is optimising its code in the background.
  // Threads that start after this optimise on their own time.
  setFlagsFromString("--no-concurrent-recompilation");
  // Where memory is plentiful, V8 lets a heap grow to four times what it holds before it collects it.
  setFlagsFromString("--heap-growing-percent=50");
  return new Worker(script, {
    execArgv: [],
    resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
    ...options,
  });
}

export function connect<Service>(port: MessagePort | Worker): Remote<Service> {
  return wrap<Service>(nodeEndpoint(port));
}

export function serve(service: object, port: MessagePort): void {
  expose(service, nodeEndpoint(port));
}

export function serveParent(service: object): void {
  if (parentPort) serve(service, parentPort);
}

/** Lets pages and the trainer go before the calling thread. Other systems than Linux would slow the whole process. */
export function giveWay(): void {
  if (process.platform !== "linux") return;
  try {
    setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
  } catch {
    // A sandbox may refuse it, and the work is the same without.
  }
}
