import type { SkillwinchOptions } from "../../src/index.ts";
import { openPostgresStore } from "../../src/journal/postgres/store.ts";
import { describeDriver } from "../support/driver-conformance.ts";
import { tempFolder } from "../support/folders.ts";
import { describeRevocation } from "../support/revocation.ts";
import { describeStore } from "../support/store-conformance.ts";
import { describeSharedThread } from "../support/thread-conformance.ts";
import { describeTimers } from "../support/timer-conformance.ts";
import { newDatabase, openNode } from "./support.ts";

describeStore("PostgreSQL", async () => openPostgresStore(await newDatabase(), tempFolder()));

describeRevocation("Temporal", async () => {
  const url = await newDatabase();
  await openNode(url).startWorker({ slots: 4, graceSeconds: 0 });
  return (options) => openNode(url, options);
});

describeSharedThread("PostgreSQL", async (options, files) => {
  const url = await newDatabase();
  await openNode(url, options, files).startWorker({ slots: 4, graceSeconds: 0 });
  return [openNode(url, options, files), openNode(url, options, files)];
});

async function openCluster(options: SkillwinchOptions, files: Record<string, string>) {
  const url = await newDatabase();
  // Two workers, so that a run's steps meet records that are behind.
  await Promise.all(
    [1, 2].map(() => openNode(url, options, files).startWorker({ slots: 4, graceSeconds: 0 })),
  );
  return openNode(url, options, files);
}

describeDriver("Temporal", openCluster);
describeTimers("Temporal", openCluster);
