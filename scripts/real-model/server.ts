import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { findProgram, MODEL_NAME, prepareModel } from "./weights.ts";

export interface RealModel {
  /** For `--model`. */
  model: string;
  /** For `--base-url`. */
  baseUrl: string;
  stop(): Promise<void>;
}

export interface RealModelOptions {
  /** Default: a free one. */
  port?: number;
  log?: (line: string) => void;
}

const START_LIMIT_MS = 120_000;

/** Throws if the wanted port is taken, so that another server there is never mistaken for this one. */
async function freePort(wanted: number): Promise<number> {
  const probe = createServer().listen(wanted, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

function isReady(origin: string): Promise<boolean> {
  return fetch(`${origin}/health`).then(
    (response) => response.ok,
    () => false,
  );
}

/** Serves a real small chat model on loopback. It samples greedily, so that runs repeat. */
export async function startRealModel({ port = 0, log }: RealModelOptions = {}): Promise<RealModel> {
  const program = findProgram("llama-server");
  const weights = await prepareModel(log);
  const settings = {
    "--model": weights,
    "--alias": MODEL_NAME,
    "--host": "127.0.0.1",
    "--port": await freePort(port),
    "--ctx-size": 8192,
    "--parallel": 1,
    // Its threads wait for each other by spinning, so it crawls when it has to share a core.
    "--threads": process.env.LLAMA_ARG_THREADS ?? Math.max(1, Math.min(8, availableParallelism() - 1)),
    "--temp": 0,
    // Small models fall into loops, which would otherwise run until the context is full.
    "--predict": 1024,
  };
  const args = [...Object.entries(settings).flat().map(String), "--jinja"];
  const server = spawn(program, args, { stdio: ["ignore", "ignore", "pipe"] });
  let output = "";
  server.stderr.setEncoding("utf8").on("data", (piece: string) => {
    output = (output + piece).slice(-2000);
  });
  const kill = () => server.kill("SIGKILL");
  process.once("exit", kill);
  const closed = once(server, "close").finally(() => process.off("exit", kill));
  const stop = async () => {
    kill();
    await closed;
  };

  const origin = `http://127.0.0.1:${settings["--port"]}`;
  const deadline = Date.now() + START_LIMIT_MS;
  while (!(await isReady(origin))) {
    if (server.exitCode !== null || server.signalCode || Date.now() > deadline) {
      await stop();
      throw new Error(`llama-server didn't start. Its last output:\n${output}`);
    }
    await sleep(100);
  }
  return { model: `openai-compatible:${MODEL_NAME}`, baseUrl: `${origin}/v1`, stop };
}
