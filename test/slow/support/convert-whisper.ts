/** Converts a multilingual Whisper from F32 safetensors to the ggml file that whisper.cpp reads. */
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { readJson } from './convert.ts';

/** In the order of the file's header. */
const SIZES = [
  ...['vocab_size', 'max_source_positions', 'd_model', 'encoder_attention_heads', 'encoder_layers'],
  ...['max_target_positions', 'd_model', 'decoder_attention_heads', 'decoder_layers', 'num_mel_bins'],
];
const MAGIC = 0x67676d6c;
const [F32, F16] = [0, 1];
const TEXT_TOKENS = 50_257;

const RENAMES: [RegExp, string][] = [
  [/^model\./, ''],
  [/layers/, 'blocks'],
  [/embed_positions\.weight/, 'positional_embedding'],
  [/embed_tokens/, 'token_embedding'],
  [/^encoder\.layer_norm/, 'encoder.ln_post'],
  [/^decoder\.layer_norm/, 'decoder.ln'],
  [/final_layer_norm/, 'mlp_ln'],
  [/_layer_norm/, '_ln'],
  [/self_attn/, 'attn'],
  [/encoder_attn/, 'cross_attn'],
  [/q_proj/, 'query'],
  [/k_proj/, 'key'],
  [/v_proj/, 'value'],
  [/out_proj/, 'out'],
  [/fc1/, 'mlp.0'],
  [/fc2/, 'mlp.2'],
];

const Stored = z.object({
  dtype: z.literal('F32'),
  shape: z.array(z.number()),
  data_offsets: z.tuple([z.number(), z.number()]),
});

const ints = (...values: number[]): Buffer => Buffer.from(Int32Array.from(values).buffer);

/** The weights were trained as F16, so no rounding is needed. */
function narrow(data: Buffer): Buffer {
  const halves = new Uint16Array(data.length / 4);
  for (let at = 0; at < halves.length; at++) {
    const bits = data.readUInt32LE(4 * at);
    const exponent = ((bits >>> 23) & 0xff) - 112;
    const size =
      exponent > 0 ? (exponent << 10) | ((bits >>> 13) & 0x3ff) : Math.abs(data.readFloatLE(4 * at)) * 2 ** 24;
    halves[at] = ((bits >>> 16) & 0x8000) | size;
  }
  return Buffer.from(halves.buffer);
}

/** A byte-level vocabulary spells the bytes that cannot be printed as the letters from U+0100 on. */
async function vocabulary(folder: string): Promise<Buffer[]> {
  const unprintable = [...Array(256).keys()].filter(
    (byte) => byte <= 32 || (byte >= 127 && byte <= 160) || byte === 173,
  );
  const ids = await readJson(join(folder, 'vocab.json'), z.record(z.string(), z.number()));
  const tokens = Object.entries(ids)
    .sort(([, a], [, b]) => a - b)
    .slice(0, TEXT_TOKENS)
    .map(([token]) => Buffer.from([...token].map((it) => unprintable[it.charCodeAt(0) - 256] ?? it.charCodeAt(0))));
  return [ints(tokens.length), ...tokens.flatMap((token) => [ints(token.length), token])];
}

function tensors(file: Buffer): Buffer[] {
  const start = 8 + Number(file.readBigUInt64LE());
  const { __metadata__, ...table } = JSON.parse(file.toString('utf8', 8, start));
  return Object.entries(z.record(z.string(), Stored).parse(table)).flatMap(([key, { shape, data_offsets }]) => {
    const name = RENAMES.reduce((it, [from, to]) => it.replace(from, to), key);
    const data = file.subarray(start + data_offsets[0], start + data_offsets[1]);
    const type = shape.length > 1 && name.endsWith('.weight') ? F16 : F32;
    const sizes = /conv\d\.bias/.test(name) ? [1, ...shape] : shape.toReversed();
    return [ints(sizes.length, name.length, type, ...sizes), Buffer.from(name), type === F16 ? narrow(data) : data];
  });
}

export async function convertWhisper(folder: string, target: string): Promise<void> {
  const config = await readJson(join(folder, 'config.json'), z.record(z.string(), z.unknown()));
  const { mel_filters } = await readJson(
    join(folder, 'preprocessor_config.json'),
    z.object({ mel_filters: z.array(z.array(z.number())) }),
  );
  await writeFile(target, [
    ints(MAGIC, ...SIZES.map((key) => z.number().parse(config[key])), F16),
    ints(mel_filters.length, mel_filters[0]?.length ?? 0),
    Buffer.from(Float32Array.from(mel_filters.flat()).buffer),
    ...(await vocabulary(folder)),
    ...tensors(await readFile(join(folder, 'model.safetensors'))),
  ]);
}
