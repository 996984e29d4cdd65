import { createHash } from "node:crypto";
import { writeFile } from "node:fs/promises";

/** Writes a private file, and gives its content's SHA-256 and size without reading it again. */
export async function writeHashed(
  path: string,
  chunks: AsyncIterable<Uint8Array> | Uint8Array[],
): Promise<{ hash: string; size: number }> {
  const digest = createHash("sha256");
  let size = 0;
  async function* counted() {
    for await (const chunk of chunks) {
      digest.update(chunk);
      size += chunk.length;
      yield chunk;
    }
  }
  await writeFile(path, counted(), { mode: 0o600 });
  return { hash: digest.digest("hex"), size };
}
