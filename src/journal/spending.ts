// What runs, users and tenants have spent on models. It is kept in the store, so every process counts the same.
import type { Json } from "../base/json.ts";
import type { Owner } from "../base/owner.ts";
import type { Budget, Price } from "../config/table.ts";
import type { TokenUsage } from "../model/types.ts";
import type { ValueStore } from "./store.ts";

const SPACE = "spending";
const DAY_MS = 86_400_000;
const KEPT_SECONDS = (2 * DAY_MS) / 1000;
/** A reservation that isn't renewed within this time was made by a process that has died. */
export const RESERVED_MS = 30_000;

export interface Amount {
  tokens: number;
  cost: number;
}

export interface Account {
  scope: "run" | "user" | "tenant";
  key: string;
  limit: Partial<Amount>;
  /** What is known to be spent, for when the store holds no balance. */
  opening?: Amount;
}

export interface Balance extends Amount {
  /** What the calls under way may yet use, by the call's id. */
  reserved: Record<string, Amount & { until: number }>;
}

export const NOTHING: Amount = { tokens: 0, cost: 0 };

export const total = (amounts: Amount[]): Amount =>
  amounts.reduce((sum, each) => ({ tokens: sum.tokens + each.tokens, cost: sum.cost + each.cost }), NOTHING);

export function amountOf(usage: TokenUsage, price: Price = { input: 0, output: 0 }): Amount {
  const { prompt_tokens: prompt, completion_tokens: reply, cached_tokens: cached = 0 } = usage;
  const { input, output, cached_input = input } = price;
  const millionths = (prompt - cached) * input + cached * cached_input + reply * output;
  return { tokens: prompt + reply, cost: millionths / 1e6 };
}

/** Days are those of UTC, so that no caller gains one by naming another time zone. */
export function budgetDay(now: number): { day: string; resets_at: number } {
  return {
    day: new Date(now).toISOString().slice(0, 10),
    resets_at: (Math.floor(now / DAY_MS) + 1) * DAY_MS,
  };
}

const dayKey = (day: string, ...parts: (string | undefined)[]) => JSON.stringify([day, ...parts]);

export function dailyAccounts(
  { user, tenant }: Owner,
  budget: Budget,
  day: string,
): [user: Account, tenant: Account] {
  const account = (scope: "user" | "tenant", key: string): Account => ({
    scope,
    key,
    limit: { tokens: budget[`${scope}_tokens_per_day`], cost: budget[`${scope}_cost_per_day`] },
  });
  return [account("user", dayKey(day, tenant, user)), account("tenant", dayKey(day, tenant))];
}

function balanceIn(stored: Json | undefined, opening = NOTHING): Balance {
  const { tokens, cost, reserved } = (stored as Balance | undefined) ?? { ...opening, reserved: {} };
  const live = Object.entries(reserved).filter(([, { until }]) => until > Date.now());
  return { tokens, cost, reserved: Object.fromEntries(live) };
}

export async function readBalance(values: ValueStore, { key, opening }: Account): Promise<Balance> {
  return balanceIn(await values.get(SPACE, key), opening);
}

/** Changes a balance in one step. `change` may be called more than once, each time with a fresh copy. */
export function changeBalance(
  values: ValueStore,
  { key, opening }: Account,
  change: (balance: Balance) => void,
): Promise<void> {
  const changed = (stored: Json | undefined) => {
    const balance = balanceIn(stored, opening);
    change(balance);
    return balance as unknown as Json;
  };
  return values.update(SPACE, key, changed, KEPT_SECONDS);
}

/** What each user of a tenant has spent on a day. */
export async function spentByUser(
  values: ValueStore,
  tenant: string | undefined,
  day: string,
): Promise<(Amount & { user: string | null })[]> {
  const rows = await values.list(SPACE, `${dayKey(day, tenant).slice(0, -1)},`);
  return rows.map(({ key, value }) => {
    const { tokens, cost } = balanceIn(value);
    return { user: JSON.parse(key)[2], tokens, cost };
  });
}
