// Holds a run's model calls to the budgets. Each call reserves the most that it may use, and then pays what it did.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { untilAborted } from "../base/abort.ts";
import { SkillwinchError } from "../base/errors.ts";
import type { Budget, Price } from "../config/table.ts";
import type { RunRecord } from "../journal/record.ts";
import type { StepRequest } from "../journal/recorded-model.ts";
import {
  type Account,
  type Amount,
  amountOf,
  type Balance,
  budgetDay,
  changeBalance,
  dailyAccounts,
  NOTHING,
  RESERVED_MS,
  readBalance,
  total,
} from "../journal/spending.ts";
import type { ValueStore } from "../journal/store.ts";
import { estimatePrompt } from "../model/tokens.ts";
import type { ChatModel, ChatReply } from "../model/types.ts";
import { watchStream } from "../model/watch-stream.ts";

const DEFAULT_RUN_TOKENS = 2_000_000;
/** A limit above a model's own is refused by its provider, so only a small remainder is sent as one. */
const LONGEST_CAP = 16_384;
const LEAST_REPLY_TOKENS = 50;
const POLL_MS = 50;

export interface Budgets {
  budget: Budget;
  prices: Record<string, Price>;
}

/** How long a reply one limit has room for, and the setting behind that. */
interface Room {
  tokens: number;
  setting: keyof Budget;
}

/** A model call that is yet to be made. */
interface Order {
  id: string;
  prompt: number;
  longestReply: number;
  price: Price | undefined;
}

const tightest = (rooms: Room[]): Room =>
  rooms.reduce((least, each) => (each.tokens < least.tokens ? each : least));

function roomIn(
  { scope, limit }: Pick<Account, "scope" | "limit">,
  used: Amount,
  { prompt, price }: Order,
): Room {
  const { tokens = Infinity, cost = Infinity } = limit;
  const moneyLeft = (cost - used.cost) * 1e6 - prompt * (price?.input ?? 0);
  const affordable = moneyLeft < 0 ? 0 : price?.output ? Math.floor(moneyLeft / price.output) : Infinity;
  const setting = (unit: keyof Amount) =>
    scope === "run" ? (`run_${unit}` as const) : (`${scope}_${unit}_per_day` as const);
  return tightest([
    { tokens: tokens - used.tokens - prompt, setting: setting("tokens") },
    { tokens: affordable, setting: setting("cost") },
  ]);
}

const isLimited = ({ limit }: Account) => limit.tokens !== undefined || limit.cost !== undefined;

export class RunBudget {
  readonly #values: ValueStore;
  readonly #budgets: Budgets;
  readonly #record: RunRecord;
  readonly #clock: () => number;

  constructor(values: ValueStore, budgets: Budgets, record: RunRecord, clock: () => number) {
    this.#clock = clock;
    this.#values = values;
    this.#budgets = budgets;
    this.#record = record;
  }

  /** How long a reply to a prompt of this size the budgets have room for. */
  async replyTokensLeft(modelId: string, prompt: number): Promise<number> {
    const order = { id: "", prompt, longestReply: Infinity, price: this.#budgets.prices[modelId] };
    const limited = this.#accounts().filter(isLimited);
    const rooms = limited.map(async (account) =>
      roomIn(account, await readBalance(this.#values, account), order),
    );
    return tightest([this.#roomInJournal(order), ...(await Promise.all(rooms))]).tokens;
  }

  /** Makes the call, or rejects with `BUDGET_SPENT`. */
  async chat(model: ChatModel, request: StepRequest): Promise<ChatReply> {
    const accounts = this.#accounts();
    const limited = accounts.filter(isLimited);
    const price = this.#budgets.prices[model.id];
    if (!price && limited.some(({ limit }) => limit.cost !== undefined))
      throw new SkillwinchError(
        "MODEL_UNPRICED",
        `A budget in money needs the price of ${model.id}. Add it to prices.`,
        { retryable: false },
      );
    const longestReply = request.maxOutputTokens ?? LONGEST_CAP;
    const order = { id: randomUUID(), prompt: estimatePrompt(request), longestReply, price };
    const room = await this.#reserve(limited, order, request.signal);
    const isCapped = room.tokens < Math.min(longestReply, LONGEST_CAP);
    const renewal = setInterval(() => this.#renew(limited, order), RESERVED_MS / 3).unref();
    let reply: ChatReply | undefined;
    const stream = watchStream(request);
    try {
      const capped = isCapped ? { maxOutputTokens: room.tokens } : {};
      reply = await untilAborted(
        model.chat({ ...request, onText: stream.onText, ...capped }),
        request.signal,
      );
    } finally {
      clearInterval(renewal);
      // A provider also charges for the prompt of a call that was broken off.
      const unfinished = stream.started || request.signal?.aborted ? order.prompt : 0;
      const used = amountOf(reply?.usage ?? { prompt_tokens: unfinished, completion_tokens: 0 }, price);
      await this.#settle(used.tokens > 0 ? accounts : limited, order, used);
    }
    if (!isCapped || reply.finish !== "length") return reply;
    if (!request.onBudgetSpent) throw this.#spent(room);
    request.onBudgetSpent(this.#spent(room));
    return reply;
  }

  #accounts(): Account[] {
    const { budget, prices } = this.#budgets;
    const { runId, startedAt, start, events } = this.#record;
    const daily = dailyAccounts(start, budget, budgetDay(this.#clock()).day);
    if (budget.run_tokens === undefined && budget.run_cost === undefined) return daily;
    const calls = events.flatMap((event) =>
      event.type === "model_called" ? amountOf(event.reply.usage, prices[event.model]) : [],
    );
    const limit = { tokens: budget.run_tokens, cost: budget.run_cost };
    return [{ scope: "run", key: `${runId} ${startedAt}`, limit, opening: total(calls) }, ...daily];
  }

  /** The default limit only stops a runaway, so it needs no reservation. */
  #roomInJournal(order: Order): Room {
    const limit = { tokens: this.#budgets.budget.run_tokens ?? DEFAULT_RUN_TOKENS };
    return roomIn({ scope: "run", limit }, amountOf(this.#record.usage), order);
  }

  /** Waits while the calls under way hold what this one needs, since they seldom use all that they reserve. */
  async #reserve(accounts: Account[], order: Order, signal: AbortSignal | undefined): Promise<Room> {
    for (;;) {
      let room = this.#roomInJournal(order);
      const taken: Account[] = [];
      for (const account of accounts) {
        let [whole, fits] = [room, false];
        await changeBalance(this.#values, account, (balance) => {
          whole = tightest([room, roomIn(account, balance, order)]);
          fits = hold(account, balance, order, Math.min(whole.tokens, order.longestReply));
        });
        room = whole;
        if (!fits) break;
        taken.push(account);
      }
      const isSpent = room.tokens < LEAST_REPLY_TOKENS;
      if (!isSpent && taken.length === accounts.length) return room;
      await this.#settle(taken, order, NOTHING);
      if (isSpent) throw this.#spent(room);
      await untilAborted(sleep(POLL_MS * (1 + Math.random())), signal);
    }
  }

  #renew(accounts: Account[], { id }: Order): void {
    for (const account of accounts) {
      // A store that is down fails the call when it pays.
      changeBalance(this.#values, account, ({ reserved }) => {
        if (reserved[id]) reserved[id].until = Date.now() + RESERVED_MS;
      }).catch(() => {});
    }
  }

  async #settle(accounts: Account[], { id }: Order, used: Amount): Promise<void> {
    const pay = (balance: Balance) => {
      Object.assign(balance, total([balance, used]));
      delete balance.reserved[id];
    };
    await Promise.all(accounts.map((account) => changeBalance(this.#values, account, pay)));
  }

  #spent({ setting }: Room): SkillwinchError {
    const limit = this.#budgets.budget[setting] ?? DEFAULT_RUN_TOKENS;
    const when = setting.startsWith("run") ? "once it is raised" : "after midnight UTC, or once it is raised";
    const message = `The budget is spent: budget.${setting} is ${limit}. The run can be resumed ${when}.`;
    return new SkillwinchError("BUDGET_SPENT", message, {
      budget: setting,
      limit,
      resumable: true,
      retryable: false,
    });
  }
}

/** Reserves a prompt and its reply, if they fit beside the other reservations. */
function hold(account: Account, balance: Balance, order: Order, reply: number): boolean {
  const promised = total([balance, ...Object.values(balance.reserved)]);
  if (reply <= 0 || roomIn(account, promised, order).tokens < reply) return false;
  const most = amountOf({ prompt_tokens: order.prompt, completion_tokens: reply }, order.price);
  balance.reserved[order.id] = { ...most, until: Date.now() + RESERVED_MS };
  return true;
}
