import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { convertToGguf } from "./gguf.ts";

/** By IBM, under Apache-2.0. It is trained to call tools, in English and Chinese. */
export const MODEL_NAME = "granite-4.0-350m";
const REPOSITORY = `ibm-granite/${MODEL_NAME}`;
const WEIGHTS_SHA256 = "21bc1ccaf0eb6a8a503addd93cb7422df71129de0a641a5525e4a665813b6dfc";
const FORMAT = "Q8_0";

export const INSTALL_LINE =
  'micromamba create -y -p ~/llama -c conda-forge llama.cpp && export PATH="$PATH:$HOME/llama/bin"';

export function findProgram(name: string): string {
  const path = (process.env.PATH ?? "")
    .split(delimiter)
    .map((dir) => join(dir, name))
    .find(existsSync);
  if (!path) throw new Error(`${name} is not on PATH. Install it with: ${INSTALL_LINE}`);
  return path;
}

async function download(url: string, path: string): Promise<void> {
  if (existsSync(path)) return;
  const response = await fetch(url);
  if (!response.ok || !response.body) throw new Error(`Can't download ${url}: HTTP ${response.status}.`);
  await pipeline(response.body, createWriteStream(`${path}.part`));
  renameSync(`${path}.part`, path);
}

async function sha256Of(path: string): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(path), hash);
  return hash.digest("hex");
}

/** The path of the model's GGUF file in the user's cache folder, which is downloaded and converted once. */
export async function prepareModel(log: (line: string) => void = () => {}): Promise<string> {
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "skillwinch", "models");
  const target = join(cache, `${MODEL_NAME}-${FORMAT}.gguf`);
  if (existsSync(target)) return target;

  const quantize = findProgram("llama-quantize");
  const work = join(cache, MODEL_NAME);
  mkdirSync(work, { recursive: true });
  log(`Downloading ${REPOSITORY} to ${cache}`);
  for (const file of ["config.json", "tokenizer.json", "chat_template.jinja", "model.safetensors"]) {
    await download(`https://huggingface.co/${REPOSITORY}/resolve/main/${file}`, join(work, file));
  }
  if ((await sha256Of(join(work, "model.safetensors"))) !== WEIGHTS_SHA256) {
    rmSync(work, { recursive: true });
    throw new Error(`The weights of ${MODEL_NAME} don't match their checksum, and were deleted.`);
  }
  log(`Converting it to ${FORMAT}`);
  await convertToGguf(work, join(work, "full.gguf"));
  await promisify(execFile)(quantize, ["full.gguf", "small.gguf", FORMAT], { cwd: work });
  renameSync(join(work, "small.gguf"), target);
  rmSync(work, { recursive: true });
  return target;
}
