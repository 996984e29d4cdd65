import { openRig } from "../test/support/sandbox.ts";

// Times sandboxed calls that return 1.6 KB. Build first: npx tsx scripts/build.ts && npx tsx bench/sandbox.ts

const SKILLS = {
  typescript: { "main.ts": 'export const run = (p: { n: number }) => ({ n: p.n, text: "x".repeat(1600) });' },
  python: { "main.py": 'def run(p, context): return {"n": p["n"], "text": "x" * 1600}' },
};

const median = (times: number[]) => Number(times.sort((a, b) => a - b)[times.length >> 1]?.toFixed(3));

const rig = openRig();
const rows: Record<string, object> = {};
for (const [language, files] of Object.entries(SKILLS)) {
  const skill = rig.skill(files);
  async function time(count: number, user: (n: number) => string | undefined = () => undefined) {
    const times: number[] = [];
    for (let n = 0; n < count; n++) {
      const began = performance.now();
      await rig.value(skill, { n }, { user: user(n) });
      times.push(performance.now() - began);
    }
    return median(times);
  }
  const first_ms = await time(1);
  const next_300_ms = await time(300);
  await time(3000);
  rows[language] = { first_ms, next_300_ms, warm_ms: await time(3000), new_worker_ms: await time(5, String) };
}
await rig.close();
console.table(rows);
