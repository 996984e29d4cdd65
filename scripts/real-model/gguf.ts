import { open, readFile } from "node:fs/promises";
import { join } from "node:path";

// Writes a dense Granite 4 checkpoint as GGUF version 3: https://github.com/ggml-org/ggml/blob/master/docs/gguf.md
// llama.cpp's own converter isn't in its packages, and needs PyTorch.

const VALUE = { u32: 4, i32: 5, f32: 6, bool: 7, string: 8, array: 9 };
const TENSOR = { f32: 0, bf16: 30 };
const TOKEN = { normal: 1, control: 3, added: 4 };
const ALIGNMENT = 32;

const NAMES: Record<string, string> = {
  embed_tokens: "token_embd",
  norm: "output_norm",
  input_layernorm: "attn_norm",
  post_attention_layernorm: "ffn_norm",
  q_proj: "attn_q",
  k_proj: "attn_k",
  v_proj: "attn_v",
  o_proj: "attn_output",
  gate: "ffn_gate",
  up: "ffn_up",
  output_linear: "ffn_down",
};

interface Stored {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

interface Tokenizer {
  added_tokens: { id: number; special: boolean }[];
  model: { vocab: Record<string, number>; merges: (string | string[])[] };
}

type Config = Record<
  | "max_position_embeddings"
  | "hidden_size"
  | "shared_intermediate_size"
  | "num_hidden_layers"
  | "num_attention_heads"
  | "num_key_value_heads"
  | "rope_theta"
  | "rms_norm_eps"
  | "attention_multiplier"
  | "embedding_multiplier"
  | "residual_multiplier"
  | "logits_scaling"
  | "bos_token_id"
  | "eos_token_id",
  number
>;

const u32 = (value: number) => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value: number) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const text = (value: string) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
const padded = (size: number) => Math.ceil(size / ALIGNMENT) * ALIGNMENT;

const count = (value: number) => [u32(VALUE.u32), u32(value)];
const float = (value: number) => [u32(VALUE.f32), Buffer.from(Float32Array.of(value).buffer)];
const string = (value: string) => [u32(VALUE.string), text(value)];
const list = (type: number, items: Buffer[]) => [u32(VALUE.array), u32(type), u64(items.length), ...items];

function metadata(config: Config, { model, added_tokens }: Tokenizer, template: string): Buffer[] {
  const tokens = Object.entries(model.vocab).sort(([, a], [, b]) => a - b);
  const added = new Map(added_tokens.map(({ id, special }) => [id, special ? TOKEN.control : TOKEN.added]));
  const kinds = tokens.map(([, id]) => u32(added.get(id) ?? TOKEN.normal));
  const merges = model.merges.map((merge) => text([merge].flat().join(" ")));
  const words = tokens.map(([token]) => text(token));
  return Object.entries({
    "general.architecture": string("granite"),
    "granite.context_length": count(config.max_position_embeddings),
    "granite.embedding_length": count(config.hidden_size),
    "granite.feed_forward_length": count(config.shared_intermediate_size),
    "granite.block_count": count(config.num_hidden_layers),
    "granite.attention.head_count": count(config.num_attention_heads),
    "granite.attention.head_count_kv": count(config.num_key_value_heads),
    "granite.attention.layer_norm_rms_epsilon": float(config.rms_norm_eps),
    "granite.rope.freq_base": float(config.rope_theta),
    "granite.attention.scale": float(config.attention_multiplier),
    "granite.embedding_scale": float(config.embedding_multiplier),
    "granite.residual_scale": float(config.residual_multiplier),
    "granite.logit_scale": float(config.logits_scaling),
    "tokenizer.ggml.model": string("gpt2"),
    "tokenizer.ggml.pre": string("dbrx"),
    "tokenizer.ggml.tokens": list(VALUE.string, words),
    "tokenizer.ggml.token_type": list(VALUE.i32, kinds),
    "tokenizer.ggml.merges": list(VALUE.string, merges),
    "tokenizer.ggml.bos_token_id": count(config.bos_token_id),
    "tokenizer.ggml.eos_token_id": count(config.eos_token_id),
    "tokenizer.ggml.add_bos_token": [u32(VALUE.bool), Buffer.of(0)],
    "tokenizer.chat_template": string(template),
  }).map(([key, value]) => Buffer.concat([text(key), ...value]));
}

function ggufName(name: string): string {
  const short = NAMES[name.split(".").at(-2) ?? ""];
  if (!short) throw new Error(`The checkpoint has an unknown tensor, ${name}.`);
  const layer = /layers\.(\d+)/.exec(name)?.[1];
  return `${layer ? `blk.${layer}.` : ""}${short}.weight`;
}

/** The checkpoint stacks the gate and up matrices in one tensor. */
function splitGateAndUp([name, stored]: [string, Stored]): [string, Stored][] {
  if (!name.includes("input_linear")) return [[name, stored]];
  const [rows = 0, columns = 0] = stored.shape;
  const [start, end] = stored.data_offsets;
  const middle = (start + end) / 2;
  const half = { ...stored, shape: [rows / 2, columns] };
  return [
    [name.replace("input_linear", "gate"), { ...half, data_offsets: [start, middle] }],
    [name.replace("input_linear", "up"), { ...half, data_offsets: [middle, end] }],
  ];
}

/** Transformers rotates the two halves of each head against each other; llama.cpp rotates neighbours. */
function interleaveHeads(data: Buffer, rows: number, headSize: number): Buffer {
  const width = data.length / rows;
  const result = Buffer.alloc(data.length);
  for (let row = 0; row < rows; row++) {
    const within = row % headSize;
    const from = row - within + (within >> 1) + (within % 2) * (headSize / 2);
    data.copy(result, row * width, from * width, (from + 1) * width);
  }
  return result;
}

/** A bfloat16 is the upper half of a float32. */
function widen(data: Buffer): Buffer {
  return Buffer.from(
    Uint32Array.from({ length: data.length / 2 }, (_, at) => data.readUInt16LE(at * 2) << 16).buffer,
  );
}

export async function convertToGguf(dir: string, target: string): Promise<void> {
  const readJson = async (name: string) => JSON.parse(await readFile(join(dir, name), "utf8"));
  const config: Config = await readJson("config.json");
  const template = await readFile(join(dir, "chat_template.jinja"), "utf8");
  const fields = metadata(config, await readJson("tokenizer.json"), template);
  const source = await open(join(dir, "model.safetensors"));
  const output = await open(target, "w");
  const read = async (position: number, size: number) =>
    (await source.read(Buffer.alloc(size), 0, size, position)).buffer;
  try {
    const indexSize = Number((await read(0, 8)).readBigUInt64LE());
    const { __metadata__, ...index } = JSON.parse((await read(8, indexSize)).toString()) as Record<
      string,
      Stored
    >;
    let size = 0;
    const tensors = Object.entries(index)
      .flatMap(splitGateAndUp)
      .map(([name, { dtype, shape, data_offsets }]) => {
        if (dtype !== "BF16") throw new Error(`${name} is ${dtype}, and only BF16 can be converted.`);
        const [start, end] = data_offsets;
        const isNorm = shape.length === 1;
        const offset = size;
        size += padded((end - start) * (isNorm ? 2 : 1));
        const type = u32(isNorm ? TENSOR.f32 : TENSOR.bf16);
        const info = [
          text(ggufName(name)),
          u32(shape.length),
          ...shape.toReversed().map(u64),
          type,
          u64(offset),
        ];
        return { name, rows: shape[0] ?? 0, start, end, isNorm, offset, info };
      });
    const header = Buffer.concat([
      Buffer.from("GGUF"),
      u32(3),
      u64(tensors.length),
      u64(fields.length),
      ...fields,
      ...tensors.flatMap(({ info }) => info),
    ]);
    await output.write(header);
    for (const { name, rows, start, end, isNorm, offset } of tensors) {
      let data: Buffer = await read(8 + indexSize + start, end - start);
      if (isNorm) data = widen(data);
      if (/[qk]_proj/.test(name))
        data = interleaveHeads(data, rows, config.hidden_size / config.num_attention_heads);
      await output.write(data, 0, data.length, padded(header.length) + offset);
    }
    await output.truncate(padded(header.length) + size);
  } finally {
    await Promise.all([source.close(), output.close()]);
  }
}
