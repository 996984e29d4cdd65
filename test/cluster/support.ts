import { randomUUID } from "node:crypto";
import { Client, Connection } from "@temporalio/client";
import { onTestFinished, vi } from "vitest";
import { query } from "../../scripts/cluster/servers.ts";
import type { SkillwinchOptions } from "../../src/index.ts";
import { openPostgresStore } from "../../src/journal/postgres/store.ts";
import { startCommand } from "../support/command.ts";
import { tempFolder } from "../support/folders.ts";
import { openInstance } from "../support/instance.ts";

const { TEST_POSTGRES_URL = "", TEST_TEMPORAL_ADDRESS = "" } = process.env;
export const TEMPORAL_ADDRESS = TEST_TEMPORAL_ADDRESS;

export const eventually = <T>(check: () => T | Promise<T>) =>
  vi.waitFor(check, { timeout: 60_000, interval: 50 });

export async function newDatabase(server = TEST_POSTGRES_URL): Promise<string> {
  const name = `t${randomUUID().slice(0, 8)}`;
  await query(server, `CREATE DATABASE ${name}`);
  return server.replace(/postgres$/, name);
}

export function openStore(url: string) {
  const store = openPostgresStore(url, tempFolder());
  onTestFinished(() => store.close());
  return store;
}

export function clusterEnv(databaseUrl: string) {
  return { SKILLWINCH_DATABASE_URL: databaseUrl, SKILLWINCH_DRIVER: "temporal", TEMPORAL_ADDRESS };
}

/** An instance with a project and a disk of its own. */
export function openNode(url: string, options: SkillwinchOptions = {}, files: Record<string, string> = {}) {
  return openInstance({ ...options, env: { ...clusterEnv(url), ...options.env } }, files);
}

/** `skillwinch worker` in an empty folder, once it is ready. */
export async function startWorkerProcess(url: string, flags: string[] = [], more: object = {}) {
  const env = { ...clusterEnv(url), ...more };
  const started = startCommand(tempFolder(), ["worker", "--json", ...flags], { env });
  await Promise.race([
    new Promise((resolve) => started.child.stdout.once("data", resolve)),
    started.ended.then(({ stderr }) => Promise.reject(new Error(stderr))),
  ]);
  return started;
}

export async function temporalClient(): Promise<Client> {
  const connection = await Connection.connect({ address: TEMPORAL_ADDRESS });
  onTestFinished(() => connection.close());
  return new Client({ connection });
}
