/** Converts a sentence-transformers model of the BERT shape, with a Unigram tokenizer, from safetensors to GGUF. */
import { appendFile, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { type GgufTensor, type GgufValue, ggufHeader, padded } from '../../support/gguf.ts';
import { readJson, widen } from './convert.ts';

const Config = z.object({
  model_type: z.enum(['bert', 'xlm-roberta']),
  vocab_size: z.number(),
  hidden_size: z.number(),
  intermediate_size: z.number(),
  num_hidden_layers: z.number(),
  num_attention_heads: z.number(),
  layer_norm_eps: z.number(),
});
const Pooling = z.object({ pooling_mode_cls_token: z.boolean() });
const Tokenizer = z.object({ model: z.object({ vocab: z.array(z.tuple([z.string(), z.number()])) }) });
const Stored = z.object({
  dtype: z.string(),
  shape: z.array(z.number()),
  data_offsets: z.tuple([z.number(), z.number()]),
});

const POSITIONS = 512;
const TOKEN_TYPE = { normal: 1, unknown: 2, control: 3, unused: 5 };
const NAMES: Record<string, string> = {
  'embeddings.word_embeddings': 'token_embd',
  'embeddings.position_embeddings': 'position_embd',
  'embeddings.token_type_embeddings': 'token_types',
  'embeddings.LayerNorm': 'token_embd_norm',
  'attention.self.query': 'attn_q',
  'attention.self.key': 'attn_k',
  'attention.self.value': 'attn_v',
  'attention.output.dense': 'attn_output',
  'attention.output.LayerNorm': 'attn_output_norm',
  'intermediate.dense': 'ffn_up',
  'output.dense': 'ffn_down',
  'output.LayerNorm': 'layer_output_norm',
};

async function tokenizer(folder: string, size: number): Promise<Record<string, GgufValue>> {
  const text = await readFile(join(folder, 'tokenizer.json'), 'utf8');
  const { vocab } = Tokenizer.parse(JSON.parse(text)).model;
  const ids = Array.from({ length: size }, (_, id) => id);
  const typeOf = (id: number) => (id < 3 ? 'control' : id === 3 ? 'unknown' : vocab[id] ? 'normal' : 'unused');
  return {
    'tokenizer.ggml.model': 't5',
    'tokenizer.ggml.tokens': { strings: ids.map((id) => vocab[id]?.[0] ?? `[PAD${id}]`) },
    'tokenizer.ggml.scores': Float32Array.from(ids, (id) => vocab[id]?.[1] ?? -10_000),
    'tokenizer.ggml.token_type': { i32s: ids.map((id) => TOKEN_TYPE[typeOf(id)]) },
    'tokenizer.ggml.token_type_count': 2,
    'tokenizer.ggml.precompiled_charsmap': Buffer.from(/_charsmap": ?"([^"]*)/.exec(text)?.[1] ?? '', 'base64'),
    'tokenizer.ggml.add_space_prefix': true,
    'tokenizer.ggml.remove_extra_whitespaces': true,
    'tokenizer.ggml.bos_token_id': 0,
    'tokenizer.ggml.padding_token_id': 1,
    'tokenizer.ggml.eos_token_id': 2,
    'tokenizer.ggml.unknown_token_id': 3,
    'tokenizer.ggml.add_bos_token': true,
    'tokenizer.ggml.add_eos_token': true,
  };
}

function tensorsOf(file: Buffer, width: number): (GgufTensor & { data: Buffer })[] {
  const start = 8 + Number(file.readBigUInt64LE());
  const { __metadata__, ...table } = JSON.parse(file.toString('utf8', 8, start));
  return Object.entries(z.record(z.string(), Stored).parse(table)).flatMap(([key, { dtype, shape, data_offsets }]) => {
    const [, layer, part = '', suffix] = /^(?:encoder\.layer\.(\d+)\.)?(.*)\.(\w+)$/.exec(key) ?? [];
    if (!NAMES[part]) return [];
    const stored = file.subarray(start + data_offsets[0], start + data_offsets[1]);
    const data = dtype === 'BF16' ? widen(stored) : stored;
    const name = `${layer ? `blk.${layer}.` : ''}${NAMES[part]}.${suffix}`;
    // RoBERTa counts positions from two, and llama.cpp from zero.
    return NAMES[part] === 'position_embd'
      ? { name, shape: [POSITIONS, width], type: 'F32', data: data.subarray(-POSITIONS * width * 4) }
      : { name, shape, type: 'F32', data };
  });
}

export async function convertEmbedder(folder: string, target: string): Promise<void> {
  const config = await readJson(join(folder, 'config.json'), Config);
  const pooling = await readJson(join(folder, '1_Pooling', 'config.json'), Pooling);
  const tensors = tensorsOf(await readFile(join(folder, 'model.safetensors')), config.hidden_size);
  const metadata = {
    'general.architecture': 'bert',
    'bert.context_length': POSITIONS,
    'bert.embedding_length': config.hidden_size,
    'bert.feed_forward_length': config.intermediate_size,
    'bert.block_count': config.num_hidden_layers,
    'bert.attention.head_count': config.num_attention_heads,
    'bert.attention.layer_norm_epsilon': { f32: config.layer_norm_eps },
    'bert.attention.causal': false,
    'bert.pooling_type': pooling.pooling_mode_cls_token ? 2 : 1,
    ...(await tokenizer(folder, config.vocab_size)),
  };
  await writeFile(target, ggufHeader(metadata, tensors));
  for (const { data } of tensors) await appendFile(target, padded(data));
}
