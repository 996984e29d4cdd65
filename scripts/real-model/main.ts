import { spawn } from "node:child_process";
import { once } from "node:events";
import { parseArgs } from "node:util";
import { messageOf } from "../../src/base/errors.ts";
import { checkModel } from "./check.ts";
import { startRealModel } from "./server.ts";

async function main(): Promise<number> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      port: { type: "string", default: "0" },
      check: { type: "boolean" },
    },
  });
  const real = await startRealModel({
    port: Number(values.port),
    log: console.error,
  });
  // Exiting stops the server.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(130));
  const [command, ...args] = positionals;
  if (!command && !values.check) {
    console.log(`export SKILLWINCH_MODEL=${real.model} SKILLWINCH_BASE_URL=${real.baseUrl}`);
    console.error("Serving until Ctrl-C.");
    return 0;
  }
  try {
    if (!command) return (await checkModel(real)) ? 0 : 1;
    const env = { ...process.env, SKILLWINCH_MODEL: real.model, SKILLWINCH_BASE_URL: real.baseUrl };
    const [status] = await once(spawn(command, args, { env, stdio: "inherit" }), "exit");
    return status ?? 1;
  } finally {
    await real.stop();
  }
}

process.exitCode = await main().catch((error: unknown) => {
  console.error(messageOf(error));
  return 1;
});
