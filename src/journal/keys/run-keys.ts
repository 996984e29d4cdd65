// The keys that a caller typed into a run. The run works with them, while its journal holds only labels.
import { sha256 } from "../../base/hash.ts";
import { keysIn } from "../../base/key-formats.ts";
import { escapeRegExp, formsOfSecret, mapTexts } from "../../base/masking.ts";
import type { EventBody } from "../events.ts";

/** A key that a summary cut short is recognised by this many of its first characters. No key has fewer. */
const HEAD = 16;
const LABEL_START = "[secret key ";
const LABEL = /\[secret key ([0-9a-f]{12})(?:, first (\d+))?\]/g;

/** A key has the same label in every run, so two inputs can be compared without it. */
const idOf = (form: string): string => sha256(form).slice(0, 12);

/** The parts of an event that a caller wrote. */
export function typedIn(event: EventBody): unknown[] {
  if (event.type === "run_started")
    return [event.request, event.params, event.values, event.history, event.instructions];
  if (event.type === "answered") return [event.reply, event.params];
  return event.type === "step_decided" ? [event.note, event.data] : [];
}

export function holdsLabel(value: unknown): boolean {
  if (typeof value === "string") return value.includes(LABEL_START);
  if (typeof value !== "object" || value === null) return false;
  return (Array.isArray(value) ? value : Object.entries(value).flat()).some(holdsLabel);
}

function sharedLength(form: string, text: string, from: number): number {
  let length = 0;
  while (length < form.length && form[length] === text[from + length]) length++;
  return length;
}

export class RunKeys {
  readonly #byId = new Map<string, string>();
  readonly #byHead = new Map<string, Set<string>>();
  #heads: RegExp | undefined;

  constructor(keys: Iterable<string> = []) {
    this.add(keys);
  }

  get any(): boolean {
    return this.#byId.size > 0;
  }

  add(keys: Iterable<string>): void {
    for (const form of [...keys].flatMap(formsOfSecret)) {
      const head = form.slice(0, HEAD);
      this.#byId.set(idOf(form), form);
      this.#byHead.set(head, (this.#byHead.get(head) ?? new Set<string>()).add(form));
      this.#heads = undefined;
    }
  }

  /** The value with a label in the place of each key. */
  mask<Value>(value: Value): Value {
    return this.any ? mapTexts(value, (text) => this.#maskText(text)) : value;
  }

  /** Undoes `mask`. The label of another run's key stays. */
  unmask<Value>(value: Value): Value {
    const keyFor = (label: string, id: string, length: string | undefined) =>
      this.#byId.get(id)?.slice(0, length === undefined ? undefined : Number(length)) ?? label;
    return this.any ? mapTexts(value, (text) => text.replace(LABEL, keyFor)) : value;
  }

  #maskText(text: string): string {
    this.#heads ??= new RegExp([...this.#byHead.keys()].map(escapeRegExp).join("|"), "g");
    let [masked, done] = ["", 0];
    for (const { 0: head, index } of text.matchAll(this.#heads)) {
      if (index < done) continue;
      let [form, length] = ["", 0];
      for (const each of this.#byHead.get(head) ?? []) {
        const shared = sharedLength(each, text, index);
        // Text that goes on differently is another token with the same opening.
        const fits = shared === each.length || !/[\w-]/.test(text.charAt(index + shared));
        if (fits && (shared > length || (shared === length && shared === each.length)))
          [form, length] = [each, shared];
      }
      if (length === 0) continue;
      const part = length < form.length ? `, first ${length}` : "";
      masked += `${text.slice(done, index)}${LABEL_START}${idOf(form)}${part}]`;
      done = index + length;
    }
    return masked + text.slice(done);
  }
}

/** The value with a label in the place of each well-known key in it. */
export function maskKeys<Value>(value: Value): Value {
  return new RunKeys(keysIn(value)).mask(value);
}
