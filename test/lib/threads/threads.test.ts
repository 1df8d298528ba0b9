import { once } from "node:events";
import { getPriority } from "node:os";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { startAhead, startThread } from "@/lib/threads/threads";
import { ROOT } from "@/test/support/fixtures";
import { scratch } from "@/test/support/scratch";

const SCRIPT = `
  import os from "node:os";
  import { giveWay, serveParent } from "./lib/threads/threads";
  serveParent({
    double: (number) => 2 * number,
    refuse() { throw new RangeError("too large"); },
    crash: () => new Promise(() => setTimeout(() => { throw new Error("out of order"); })),
    giveWay(isAllowed) {
      if (!isAllowed) os.setPriority = () => { throw new Error("uv_os_setpriority returned EPERM"); };
      const before = os.getPriority();
      giveWay();
      return [before, os.getPriority()];
    },
  });`;

function build() {
  const outfile = scratch("thread.cjs");
  buildSync({ stdin: { contents: SCRIPT, resolveDir: ROOT }, bundle: true, platform: "node", outfile });
  return outfile;
}

function start(outfile = build()) {
  const started = startThread(outfile);
  onTestFinished(async () => void (await started.thread.terminate()));
  return started;
}

test("a thread gives its answers and its errors, and leaves no listener for either", async () => {
  const { thread, service, unlessCrashed } = start();
  await expect(unlessCrashed(service.refuse())).rejects.toThrow("too large");
  expect(await unlessCrashed(service.double(21))).toBe(42);
  await expect.poll(() => thread.listenerCount("error")).toBe(0);
});

test("a thread that was started ahead is given out once, and not if it has failed", async () => {
  const ahead = async () => {
    startAhead(scratch("thread.cjs"));
    return (await once(process, "worker"))[0];
  };
  const failed = await ahead();
  await new Promise((resolve) => failed.on("exit", resolve));
  expect(await start().service.double(1)).toBe(2);

  const loaded = await ahead();
  const [first, second] = [start(scratch("thread.cjs")), start(scratch("thread.cjs"))];
  expect([first.thread === loaded, second.thread === loaded]).toEqual([true, false]);
  expect(await first.service.double(2)).toBe(4);
});

test("a call to a thread that crashes fails with the cause", async () => {
  const { service, unlessCrashed } = start();
  await expect(unlessCrashed(service.crash())).rejects.toThrow("out of order");
});

test.runIf(process.platform === "linux")(
  "a thread that gives way lowers its own priority alone, if it may",
  async () => {
    const own = getPriority();
    expect(await start().service.giveWay(true)).toEqual([own, Math.max(own, 10)]);
    expect(await start().service.giveWay(false)).toEqual([own, own]);
    expect(getPriority()).toBe(own);
  },
);
