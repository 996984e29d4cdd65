import { execFileSync } from "node:child_process";
import { type Browser, chromium } from "playwright-core";

/** The one on `PATH`. The flags keep it from calling its makers' servers. */
export function launchChromium(): Promise<Browser> {
  return chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}
