import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Encoder } from "./types.ts";

/** A local encoder: a ModernBERT from IBM, under Apache-2.0. The sizes are from its config.json. */
export interface Model {
  /** Its folder's name. Raise the number whenever the vectors would change. */
  id: string;
  name: string;
  revision: string;
  tokenizer: Source;
  weights: Source;
  width: number;
  layers: number;
  activation: "silu" | "gelu";
  epsilon: number;
  firstToken: number;
  /** Only some tokenizers end a text with a token. */
  lastToken?: number;
}

export interface Source {
  file: string;
  bytes: number;
  sha256: string;
}

export const ATTENTION = {
  heads: 12,
  /** Every third layer sees the whole text, and the others this many tokens to each side. */
  globalEvery: 3,
  reach: 64,
  ropeTheta: { global: 150_000, local: 160_000 },
};

export const MODELS = {
  small: {
    id: "granite-97m-r2.v1",
    name: "ibm-granite/granite-embedding-97m-multilingual-r2",
    revision: "d0638e6c9b1f30388df3fd3187951b547c422883",
    tokenizer: {
      file: "tokenizer.json",
      bytes: 25_301_672,
      sha256: "4f2842d568e2724370aec203652a42ac783c7937f8347a1a2cc7506d71f1582f",
    },
    weights: {
      file: "model.safetensors",
      bytes: 194_889_568,
      sha256: "f3ea88b230492811046145513710e76b4cc8c2ad49e8708da0e7247e548903be",
    },
    width: 384,
    layers: 12,
    activation: "silu",
    epsilon: 1e-5,
    firstToken: 179_934,
    lastToken: 179_938,
  },
  large: {
    id: "granite-311m-r2.v1",
    name: "ibm-granite/granite-embedding-311m-multilingual-r2",
    revision: "44399559930365213510b1ee2eb15ded83374f0e",
    tokenizer: {
      file: "tokenizer.json",
      bytes: 33_384_821,
      sha256: "0087c868b33bad550a78a08d19798cfd7f713cde4f020803b8f51f405503e15f",
    },
    weights: {
      file: "model.safetensors",
      bytes: 623_341_952,
      sha256: "dcb6431bfa6e817fe100a2b0521360cec3383963b03fa966b685de18ca310d31",
    },
    width: 768,
    layers: 22,
    activation: "gelu",
    epsilon: 1e-12,
    firstToken: 2,
  },
} satisfies Record<string, Model>;

export type EncoderSize = keyof typeof MODELS;

export const MOST_TOKENS = 128;
export const FILES = { graph: "model.onnx", tokens: "tokens.bin", tokenizer: "tokenizer.json" };
/** While a file of this name lies beside the encoders' folders, the large one is used. */
export const LARGE_MARK = "use-large";

/** Where this user's encoder is, or would be. Only `env` is read, so an empty one has no encoder. */
export function encoderDir(env: Record<string, string | undefined>): string | undefined {
  const cache = env.XDG_CACHE_HOME || env.LOCALAPPDATA || (env.HOME && join(env.HOME, ".cache"));
  const root = env.SKILLWINCH_ENCODER_DIR || (cache && join(cache, "skillwinch", "encoder"));
  return root ? join(root, MODELS[existsSync(join(root, LARGE_MARK)) ? "large" : "small"].id) : undefined;
}

export function dirOfSize(dir: string, size: EncoderSize): string {
  return join(dirname(dir), MODELS[size].id);
}

export function modelIn(dir: string): Model {
  return basename(dir) === MODELS.large.id ? MODELS.large : MODELS.small;
}

/** Texts run one at a time, so a vector doesn't depend on its neighbours. */
export function traitsOf(dir: string): Pick<Encoder, "id" | "batch" | "calibrated"> {
  const model = modelIn(dir);
  return { id: model.id, batch: 1, calibrated: true };
}

/** A folder that lacks other files still counts, so that using it names the repair. */
export function isInstalled(dir: string | undefined): dir is string {
  return dir !== undefined && existsSync(join(dir, FILES.graph));
}
