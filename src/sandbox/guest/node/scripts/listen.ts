import { createServer } from "node:net";

// Runs once in a new sandbox. The host can't open a socket in the sandbox's network, so it is handed each in turn.
function handOver([listener, ...rest]: string[]): void {
  if (!listener) return void process.on("disconnect", () => process.exit(0));
  const [address, port] = listener.split(":");
  const server = createServer().listen(Number(port), address, () =>
    process.send?.("listening", server, {}, (error) => error ?? handOver(rest)),
  );
  // Node.js reports no disconnection while a socket is on its way, so only the channel may keep this process alive.
  server.unref();
}

// Bubblewrap misses the death of a host that dies while it starts. Failing here ends the sandbox all the same.
process.exitCode = 1;
process.channel?.ref();
handOver((process.argv[2] ?? "").split(" "));
