import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { buildSync } from "esbuild";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { logged } from "../../../test/support/events.ts";
import { tempFolder } from "../../../test/support/folders.ts";
import { openSqliteStore } from "./store.ts";

let program: string;
beforeAll(() => {
  const entryPoints = ["test/support/store-process.ts"];
  const built = buildSync({ entryPoints, bundle: true, format: "esm", platform: "node", write: false });
  program = built.outputFiles[0]?.text ?? "";
});

/** `shell` starts the process, whose command line is "$@". */
function start(home: string, shell = 'exec "$@"') {
  const command = [process.execPath, "--input-type=module", "-e", program, home];
  const child = spawn("sh", ["-c", shell, "sh", ...command], { stdio: ["pipe", "pipe", "inherit"] });
  const closed = once(child, "close");
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  child.stdin.on("error", () => {});
  async function kill() {
    child.kill("SIGKILL");
    child.stdin.destroy();
    await closed;
  }
  onTestFinished(kill);
  async function ask(line: string): Promise<string> {
    child.stdin.write(`${line}\n`);
    return (await lines.next()).value;
  }
  return { child, ask, kill };
}

function open(home: string) {
  const store = openSqliteStore(home);
  onTestFinished(() => store.close());
  return store;
}

const busy = { code: "RUN_BUSY" };
const linux = process.platform === "linux";
const NAMESPACE = ["--user", "--map-root-user", "--pid", "--fork", "--kill-child"];

describe.skipIf(process.platform === "win32")("processes that share a store", () => {
  it("can't take a live owner's run, even a frozen one's, and take a killed one's at once", async () => {
    const home = tempFolder();
    const owner = start(home);
    await owner.ask("create r");
    owner.child.kill("SIGSTOP");
    const store = open(home);
    await expect(store.claim("r")).rejects.toMatchObject(busy);
    await owner.kill();
    expect(await (await store.claim("r")).append([logged("a")])).toBe(2);
    expect(readdirSync(join(home, "locks"))).toHaveLength(2);
  });

  it("keep a run held after a refused claim in the owner's own process", async () => {
    const home = tempFolder();
    const other = start(home);
    await other.ask("create r");
    await other.ask("release");
    await open(home).claim("r");
    const second = open(home);
    await expect(second.claim("r")).rejects.toMatchObject(busy);
    await second.close();
    expect(await other.ask("claim r")).toBe("RUN_BUSY");
  });

  it("take a run from files as a power cut leaves them, though the owner's process id is in use", async () => {
    const [home, rebooted] = [tempFolder(), tempFolder()];
    await start(home).ask("create r");
    cpSync(home, rebooted, { recursive: true });
    expect(await (await open(rebooted).claim("r")).append([logged("a")])).toBe(2);
  });

  it.skipIf(!linux)("take a zombie's run", async () => {
    const home = tempFolder();
    const owner = start(home, 'exec 3<&0; "$@" <&3 & exec sleep 600');
    const pid = Number(await owner.ask("pid"));
    await owner.ask("create r");
    process.kill(pid, "SIGKILL");
    const state = () => readFileSync(`/proc/${pid}/status`, "utf8");
    await expect.poll(state, { timeout: 20_000 }).toMatch(/zombie[\s\S]*Threads:\s+1\n/);
    expect(await (await open(home).claim("r")).append([logged("a")])).toBe(2);
  });

  it.skipIf(spawnSync("unshare", [...NAMESPACE, "true"]).status !== 0)(
    "tell a live owner from a dead one in another process namespace",
    async () => {
      const home = tempFolder();
      const owner = start(home, `exec unshare ${NAMESPACE.join(" ")} "$@"`);
      expect(await owner.ask("pid")).toBe("1");
      await owner.ask("create r");
      const store = open(home);
      await expect(store.claim("r")).rejects.toMatchObject(busy);
      await owner.kill();
      await expect.poll(() => store.claim("r"), { timeout: 20_000 }).toBeDefined();
    },
  );

  it("have one winner in each race, from the store's creation on, and lose no write", async () => {
    const home = join(tempFolder(), "new");
    const racers = Array.from({ length: 4 }, () => start(home));
    const everyone = (line: string) => Promise.all(racers.map((racer) => racer.ask(line)));
    await everyone("pid");
    expect((await everyone("create r")).sort()).toEqual(["held", "taken", "taken", "taken"]);
    for (let round = 0; round < 20; round++) {
      await everyone("release");
      expect((await everyone("claim r")).sort()).toEqual(["RUN_BUSY", "RUN_BUSY", "RUN_BUSY", "held"]);
    }
    await Promise.all(racers.map((racer, index) => racer.ask(`create own${index}`)));
    await Promise.all(Array.from({ length: 50 }, () => [everyone("append 2000"), everyone("count")]).flat());
    const store = open(home);
    expect(await store.values.get("test", "count")).toBe(200);
    for (const index of racers.keys()) expect(await store.read(`own${index}`)).toHaveLength(101);
  });

  it("keep each acknowledged batch, and no half of one, through kills", async () => {
    const home = tempFolder();
    const store = open(home);
    for (let round = 0; round < 5; round++) {
      const owner = start(home);
      expect(await owner.ask(round ? "claim r" : "create r")).toBe("held");
      const appends = Array.from({ length: 500 }, (_, i) => owner.ask(`append ${i % 2 ? 100 : 20_000 + i}`));
      const acknowledged = Number(await appends[round * 7]);
      await owner.kill();
      const events = await store.read("r");
      expect(events.length).toBeGreaterThan(acknowledged);
      expect(events.at(-1)).toEqual({ ...logged("end"), seq: events.length });
    }
  });

  it("report a disk with no room, and the run goes on where there is", async () => {
    const home = tempFolder();
    const owner = start(home, 'ulimit -f 2000; exec "$@"');
    await owner.ask("create r");
    expect(await owner.ask("append 100")).toBe("2");
    expect(await owner.ask("append 5000000")).toBe("STORE_FULL");
    expect(await owner.ask("file 5000000")).toBe("STORE_FULL");
    expect(readdirSync(join(home, "files"))).toEqual([]);
    await owner.ask("release");
    expect(await (await open(home).claim("r")).append([logged("a")])).toBe(4);
  });
});
