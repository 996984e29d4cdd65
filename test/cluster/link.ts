import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { onTestFinished } from "vitest";

/** A way to one of the test's servers. After `silence` its connections stay open and carry nothing. */
export async function openLink(target: string) {
  const { hostname, port } = new URL(`tcp://${target}`);
  const sockets: Socket[] = [];
  let silent = false;
  function carry(from: Socket, to: Socket): void {
    sockets.push(from);
    from.on("data", (bytes) => silent || to.write(bytes));
    from.on("error", () => {}).on("close", () => to.destroy());
  }
  const server = createServer((near) => {
    const far = connect(Number(port), hostname);
    carry(near, far);
    carry(far, near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return {
    address: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    silence() {
      silent = true;
    },
  };
}
