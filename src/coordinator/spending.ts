import { type Owner, ownerOf } from "../base/owner.ts";
import { type Account, budgetDay, dailyAccounts, readBalance, spentByUser } from "../journal/spending.ts";
import type { Runtime } from "../runs/runtime.ts";

/** `cost` is null where no `prices` are given, and a limit where there is none. */
export interface Spent {
  tokens: number;
  cost: number | null;
  token_limit: number | null;
  cost_limit: number | null;
}

export interface Spending {
  /** Today's date in UTC, and the time at which the daily budgets begin again. */
  day: string;
  resets_at: number;
  user: Spent;
  tenant: Spent;
  /** Each user of the tenant who has spent something, the largest first. */
  users: (Spent & { user: string | null })[];
}

export interface SpendingReport {
  /**
   * What a user and their tenant have spent on models today, against the budgets.
   * @example await winch.spending({ user: "ann" });
   */
  spending(owner?: Owner): Promise<Spending>;
}

export function spendingReport({ store: { values }, settings, clock }: Runtime): SpendingReport {
  const isPriced = Object.keys(settings.prices).length > 0;
  const against = ({ limit }: Account, { tokens, cost }: { tokens: number; cost: number }): Spent => ({
    tokens,
    cost: isPriced ? Number(cost.toFixed(9)) : null,
    token_limit: limit.tokens ?? null,
    cost_limit: limit.cost ?? null,
  });
  return {
    async spending(given = {}) {
      const owner = ownerOf(given, settings);
      const today = budgetDay(clock());
      const [user, tenant] = dailyAccounts(owner, settings.budget, today.day);
      const users = await spentByUser(values, owner.tenant, today.day);
      return {
        ...today,
        user: against(user, await readBalance(values, user)),
        tenant: against(tenant, await readBalance(values, tenant)),
        users: users
          .filter(({ tokens }) => tokens > 0)
          .sort((a, b) => b.tokens - a.tokens)
          .map((each) => ({ user: each.user, ...against(user, each) })),
      };
    },
  };
}
