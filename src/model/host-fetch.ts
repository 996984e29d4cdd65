/** Set once `fetch` or `Request` has loaded, or once an application has given `fetch` a proxy. */
const DISPATCHER = Symbol.for("undici.globalDispatcher.1");

let settled: boolean | undefined;

/** Whether the application may have set `fetch` up, so that a model's requests must go through it. */
export function hostMayConfigureFetch(): boolean {
  return settled ?? DISPATCHER in globalThis;
}

/** For a program in which no application's code runs from here on. */
export function settleHostFetch(): void {
  settled = DISPATCHER in globalThis;
}
