import type { StoredEvent } from "../journal/events.ts";

const BUCKETS = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, Number.POSITIVE_INFINITY];

const FAMILIES = {
  http_requests_total: ["counter", "Requests, by route and status."],
  http_request_duration_seconds: ["histogram", "Time until a response begins."],
  runs_total: ["counter", "Times that a run ended or began to wait."],
  runs_active: ["gauge", "Runs under way in this process."],
  steps_total: ["counter", "Steps that ended."],
  step_duration_seconds: ["histogram", "Time that a step took."],
  model_call_duration_seconds: ["histogram", "Time that a model call took."],
  model_tokens_total: ["counter", "Tokens sent to the model and received from it."],
} as const;

type Family = keyof typeof FAMILIES;

const buckets = new Map<string, [most: number, name: string][]>();

function bucketsOf(label: string): [most: number, name: string][] {
  const known =
    buckets.get(label) ??
    BUCKETS.map((most) => [most, `_bucket{${label},le="${Number.isFinite(most) ? most : "+Inf"}"}`]);
  buckets.set(label, known);
  return known;
}

/** One tenant's counts. No label holds a user's text, so their number stays small. */
class Counts {
  readonly #series = new Map(Object.keys(FAMILIES).map((family) => [family, new Map<string, number>()]));

  countRequest(route: string, status: number, ms: number): void {
    this.#add("http_requests_total", `{route="${route}",status="${status}"}`);
    this.#observe("http_request_duration_seconds", ms, `route="${route}"`);
  }

  countEvent(event: StoredEvent): void {
    if (event.type === "run_waiting") this.#add("runs_total", '{status="waiting"}');
    else if (event.type === "run_finished") this.#add("runs_total", `{status="${event.status}"}`);
    else if (event.type === "step_finished" || event.type === "step_stalled") {
      const { status, meta } = event.result;
      this.#add("steps_total", `{status="${status}"}`);
      if (meta?.cost_ms !== undefined)
        this.#observe("step_duration_seconds", meta.cost_ms, `status="${status}"`);
    } else if (event.type === "model_called") {
      this.#observe("model_call_duration_seconds", event.ms, `purpose="${event.purpose}"`);
      this.#add("model_tokens_total", '{type="input"}', event.reply.usage.prompt_tokens);
      this.#add("model_tokens_total", '{type="output"}', event.reply.usage.completion_tokens);
    }
  }

  samples(family: string, activeRuns: number): [rest: string, value: number][] {
    return family === "runs_active" ? [["", activeRuns]] : [...(this.#series.get(family) ?? [])];
  }

  #add(family: Family, rest: string, amount = 1): void {
    const series = this.#series.get(family);
    series?.set(rest, (series.get(rest) ?? 0) + amount);
  }

  #observe(family: Family, ms: number, label: string): void {
    for (const [most, name] of bucketsOf(label)) this.#add(family, name, Number(ms / 1000 <= most));
    this.#add(family, `_sum{${label}}`, ms / 1000);
    this.#add(family, `_count{${label}}`);
  }
}

function withTenant(rest: string, tenant: string): string {
  if (tenant === "") return rest;
  return rest === "" ? `{tenant="${tenant}"}` : rest.replace("{", `{tenant="${tenant}",`);
}

/** Counts in Prometheus's text format. Those of a tenant other than the default one have a `tenant` label. */
export class Metrics {
  readonly #byTenant = new Map([["", new Counts()]]);

  of(tenant = ""): Counts {
    const counts = this.#byTenant.get(tenant) ?? new Counts();
    this.#byTenant.set(tenant, counts);
    return counts;
  }

  /** `active` has the tenant of each run under way. Without `only`, every tenant is shown. */
  text(active: (string | undefined)[], only?: string): string {
    const tenants = only === undefined ? [...this.#byTenant.keys()] : [only];
    const samples = (family: string, tenant: string) =>
      this.of(tenant)
        .samples(family, active.filter((each = "") => each === tenant).length)
        .map(([rest, value]) => `skillwinch_${family}${withTenant(rest, tenant)} ${value}`);
    const lines = Object.entries(FAMILIES).flatMap(([family, [type, help]]) => [
      `# HELP skillwinch_${family} ${help}`,
      `# TYPE skillwinch_${family} ${type}`,
      ...tenants.flatMap((tenant) => samples(family, tenant)),
    ]);
    return `${lines.join("\n")}\n`;
  }
}
