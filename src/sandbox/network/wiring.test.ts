import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../base/package.ts";

test.each(["before", "after"])(
  "a sandbox ends, and runs nothing, if its host dies %s it is sent the first listener",
  async (when) => {
    // A plain pipe stands for a host that never acknowledges the listener.
    const child = spawn(process.execPath, [packagePath("dist", "guest", "listen.cjs"), "127.0.0.1:0"], {
      stdio: ["ignore", "ignore", "ignore", "pipe"],
      env: { NODE_CHANNEL_FD: "3" },
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    const [, , , channel] = child.stdio;
    if (when === "after") await once(channel, "data");
    channel.destroy();
    expect(await once(child, "exit")).toEqual([1, null]);
  },
);
