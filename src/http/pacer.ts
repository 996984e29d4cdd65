/**
 * Lets a few callers through in each turn of the event loop, in order. A burst would otherwise advance
 * in step, and none of its runs would reach the model until all had been planned.
 */
export function pacer(perTurn: number): () => Promise<void> | undefined {
  const waiting: (() => void)[] = [];
  let passed = 0;

  function nextTurn(): void {
    const next = waiting.splice(0, perTurn);
    passed = next.length;
    if (passed > 0) setImmediate(nextTurn);
    for (const pass of next) pass();
  }

  return () => {
    if (passed === perTurn) return new Promise((resolve) => waiting.push(resolve));
    if (passed++ === 0) setImmediate(nextTurn);
    return undefined;
  };
}
