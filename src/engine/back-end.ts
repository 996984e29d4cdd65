// Opens the store and the driver that the settings name.
import { once } from "../base/package.ts";
import { settingsError } from "../config/files.ts";
import type { Settings } from "../config/settings.ts";
import { isPostgres, openPostgresStore } from "../journal/postgres/store.ts";
import { openSqliteStore } from "../journal/sqlite/store.ts";
import type { Store } from "../journal/store.ts";
import type { Driver, OnUnfollowed, RunningWorker, TemporalSchedules, WorkerSetup } from "./driver.ts";
import { createEmbeddedDriver } from "./embedded-driver.ts";
import { createPerformer } from "./perform.ts";
import { notingRevocations, revokedIn } from "./revocations.ts";
import type { EngineServices } from "./services.ts";

export interface BackEndDriver extends Driver {
  /** Only the Temporal driver has workers. `close` stops them. */
  startWorker?(options: WorkerSetup): Promise<RunningWorker>;
  schedules?: TemporalSchedules;
}

export function openStore({ databaseUrl, driver, home }: Settings): Store {
  if (databaseUrl) return openPostgresStore(databaseUrl, home);
  if (driver === "temporal")
    throw settingsError("The temporal driver keeps runs in PostgreSQL. Set SKILLWINCH_DATABASE_URL too.");
  return openSqliteStore(home);
}

/** Workers can't see a store in memory or one of the application's own, so its runs stay in this process. */
export function openDriver(
  settings: Settings,
  store: Store,
  services: EngineServices,
  onUnfollowed?: OnUnfollowed,
): BackEndDriver {
  const parts = { store, library: services.library };
  const onWorkers = settings.driver === "temporal" && isPostgres(store);
  const perform = createPerformer({ ...services, revoked: revokedIn(parts, onWorkers) });
  if (!onWorkers) return notingRevocations(createEmbeddedDriver(store, perform), parts);

  const temporal = once(async () =>
    (await import("./temporal/connection.ts")).temporalSettings(settings.env, settings.projectDir),
  );
  const driver = once(async () =>
    (await import("./temporal/driver.ts")).createTemporalDriver(store, await temporal(), perform),
  );
  const workers: Promise<RunningWorker>[] = [];
  const remote: BackEndDriver = {
    start: async (...args) => (await driver()).start(...args),
    proceed: async (...args) => (await driver()).proceed(...args),
    schedules: {
      describe: async (key) => (await driver()).withSchedules((all) => all.describe(key)),
      put: async (key, schedule) => (await driver()).withSchedules((all) => all.put(key, schedule)),
      trigger: async (key) => (await driver()).withSchedules((all) => all.trigger(key)),
      remove: async (key) => (await driver()).withSchedules((all) => all.remove(key)),
    },
    startWorker(options) {
      const starting = import("./temporal/worker.ts").then(async ({ startWorker }) =>
        startWorker(
          {
            store,
            perform,
            onUnfollowed,
            timing: services,
            library: services.library,
            settings: await temporal(),
          },
          options,
        ),
      );
      workers.push(starting);
      return starting;
    },
    async close() {
      await Promise.allSettled(workers.map(async (worker) => (await worker).stop()));
      await Promise.allSettled([driver().then((opened) => opened.close())]);
    },
  };
  return notingRevocations(remote, parts);
}
