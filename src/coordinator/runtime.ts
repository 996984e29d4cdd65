// Builds the parts of an instance from its options: store, library, router, executor and driver.

import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { systemClock } from "../base/clock.ts";
import { checkOptionNames, type OptionNames } from "../base/options.ts";
import { once } from "../base/package.ts";
import type { Middleware } from "../call/types.ts";
import type { Secrets } from "../call/user-secrets.ts";
import type { SettingsOptions } from "../config/settings.ts";
import { SETTINGS } from "../config/table.ts";
import { openDriver, openStore } from "../engine/back-end.ts";
import { keepingKeys } from "../engine/key-keeping.ts";
import { createExecutor } from "../executor/executor.ts";
import { libraryNotices } from "../executor/middleware/library-notices.ts";
import { openMemoryStore } from "../journal/memory-store.ts";
import type { Store } from "../journal/store.ts";
import { readConsent } from "../library/grants/consent.ts";
import { openLibrary } from "../library/library.ts";
import { trustedFolders } from "../library/roots.ts";
import { routerByTenant } from "../router/by-tenant.ts";
import { chooseEncoder } from "../router/encoder/choose.ts";
import { ACCEPTED_FILE, ENRICHMENT_FILE } from "../router/enrichment.ts";
import type { Runtime } from "../runs/runtime.ts";
import { createSandbox } from "../sandbox/sandbox.ts";
import type { OnRunStop } from "../schedules/notices.ts";
import type { HostSkill, HostTool } from "../skill/define.ts";
import { manifestOf } from "../skill/host-skills.ts";
import { traced } from "../telemetry/telemetry.ts";
import type { McpConnections } from "../tools/mcp/connections.ts";
import { mounts } from "../tools/mcp/mounts.ts";
import { checkedSettings, setAsideUnchecked } from "../workspace/unchecked.ts";
import { type ModelOptions, openModels } from "./models.ts";

export interface SkillwinchOptions extends Omit<SettingsOptions, "model" | "store">, ModelOptions {
  /** `memory` keeps runs only until `close`, and leaves nothing on disk. */
  store?: "memory" | Store;
  /** Skills defined in code, which run in this process. */
  define?: HostSkill[];
  /** Tools defined in code, for the skills that name them. */
  tools?: HostTool[];
  /** Gives a caller's own value of each variable that a skill declares, when a step needs it. It is never stored. */
  secrets?: Secrets;
  /** Wraps every skill call, the first outermost. */
  middleware?: Middleware[];
  /** Called before a skill's code first runs on a machine with no sandbox. */
  onUnconfined?: () => void;
  /** Called each time that a run comes to wait or ends. */
  onRunStop?: OnRunStop;
  /** The time that timers, time-outs and schedules go by. Tests give a `testClock`. */
  clock?: () => number;
}

const CODE_OPTIONS: OptionNames<Omit<SkillwinchOptions, keyof typeof SETTINGS>> = {
  projectDir: true,
  models: true,
  modelMiddleware: true,
  env: true,
  store: true,
  define: true,
  tools: true,
  secrets: true,
  middleware: true,
  onUnconfined: true,
  onRunStop: true,
  clock: true,
};

export function openRuntime(options: SkillwinchOptions): Runtime {
  checkOptionNames("createSkillwinch", options, { ...SETTINGS, ...CODE_OPTIONS });
  const {
    model: chosen,
    store: givenStore,
    define = [],
    tools = [],
    middleware = [],
    secrets,
    onUnconfined,
    onRunStop: _onRunStop,
    clock = systemClock,
    ...rest
  } = options;
  const scratchHome =
    givenStore === "memory" && !options.home ? join(tmpdir(), `skillwinch-${randomUUID()}`) : undefined;
  const settings = checkedSettings({
    ...rest,
    home: scratchHome ?? options.home,
    model: typeof chosen === "string" ? chosen : undefined,
  });
  const { home, env, projectDir, trust, tokenBudget, maxReplans } = settings;
  const models = openModels(options, settings);
  const model = models.usual;
  const defined = define.map(manifestOf);
  const store = givenStore === "memory" ? openMemoryStore() : (givenStore ?? openStore(settings));
  const library = openLibrary({
    projectDir,
    home,
    trust,
    defined,
    roots: settings.skills,
    tenantSkills: settings.tenantSkills,
    tenant: settings.tenant,
    settings: settings.skillSettings,
    files: store.files,
    beforeReading: () => setAsideUnchecked(projectDir, home),
    hostTools: new Map(tools.map(({ name, effects = "write" }) => [name, effects])),
    mounted: mounts({
      settings,
      values: store.values,
      connections: (): McpConnections => executor.resources.mcp,
    }),
  });
  const encoder = chooseEncoder(settings, options.env);
  const router = routerByTenant({
    cacheDir: scratchHome ? undefined : join(home, "cache"),
    exclude: settings.exclude,
    findEncoder: encoder.find,
    waitSeconds: settings.encoderWaitSeconds,
    enrichmentFile: join(home, ENRICHMENT_FILE),
    acceptedFile: join(home, ACCEPTED_FILE),
  });
  const newExecutor = (store: Store, outputHome: string, outermost: Middleware[] = []) =>
    createExecutor({
      sandbox: createSandbox({
        home,
        projectDir,
        env,
        maxWorkers: settings.maxWorkers,
        isolation: settings.sandbox === "external" ? "external" : undefined,
        onUnconfined,
      }),
      store,
      home: outputHome,
      env,
      secrets,
      hostSkills: define,
      hostTools: tools,
      middleware: [...outermost, ...middleware, libraryNotices],
    });
  const executor = newExecutor(store, home);
  const services = {
    files: store.files,
    values: store.values,
    clock,
    hasWebhook: settings.webhookUrl !== undefined,
    projectDir,
    library,
    router,
    executor,
    model,
    tokenBudget,
    planning: { mode: settings.planning, modelId: model?.id },
    models,
    budgets: { budget: settings.budget, prices: settings.prices },
    trustedRoots: () =>
      trustedFolders({
        projectDir,
        roots: settings.skills,
        tenantSkills: settings.tenantSkills,
        trust: [...trust, ...readConsent(settings).trusted],
      }),
    maxReplans,
    generalAssistant: settings.generalAssistant,
  };
  const driver = keepingKeys(
    traced((onUnfollowed) => openDriver(settings, store, services, onUnfollowed), settings),
    store.values,
  );
  const close = once(async () => {
    await driver.close();
    await Promise.all([executor.close(), router.close(), library.close()]);
    // A store that was passed in is its owner's to close.
    if (store !== givenStore) await store.close();
    if (scratchHome) await rm(scratchHome, { recursive: true, force: true });
  });
  return { ...services, settings, encoder, store, driver, newExecutor, close };
}
