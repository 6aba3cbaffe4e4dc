import * as z from 'zod';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** What a model is told about a tool. */
export interface ToolSpec {
  name: string;
  description: string;
  parameters: JsonSchema;
}

/** A call as the model wrote it. `arguments` is an object or JSON text, and may be broken. */
export interface RawCall {
  name: string;
  arguments: unknown;
}

/** A call as it is logged and replayed: Quiver's own id, the tool's real name, coerced arguments. */
export const Call = z.object({ id: z.string(), name: z.string(), arguments: z.record(z.string(), z.unknown()) });
export type Call = z.infer<typeof Call>;

export type Message =
  | { role: 'user'; text: string }
  | { role: 'assistant'; text: string; calls: Call[] }
  | { role: 'tool'; callId: string; name: string; text: string };

/** Every call in `messages` is followed by exactly one result. */
export interface ModelRequest {
  system: string;
  tools: ToolSpec[];
  messages: Message[];
}

/** Tokens, as the model counted them. `cached` is the part of `input` that was not processed again. */
export const Usage = z.object({ input: z.number(), output: z.number(), cached: z.number() });
export type Usage = z.infer<typeof Usage>;

export interface Delta {
  kind: 'text' | 'reasoning';
  text: string;
}

export interface ModelReply {
  text: string;
  reasoning: string;
  calls: RawCall[];
  /** The model ran out of room, so the text or the last call is incomplete. */
  cutOff: boolean;
  usage?: Usage;
}

export interface GenerateOptions {
  signal: AbortSignal;
  onDelta(delta: Delta): void;
}

export interface Model {
  readonly name: string;
  /** In tokens. */
  readonly contextWindow: number;
  /** Rejects promptly once `signal` aborts, and with a `QuiverError` for any failure that the user can act on. */
  generate(request: ModelRequest, options: GenerateOptions): Promise<ModelReply>;
  close(): Promise<void>;
}

/** A slow step in getting a model ready. A new `label` starts a new step; sizes are in bytes. */
export interface Progress {
  label: string;
  done?: number;
  total?: number;
}

/** Assumed when nothing tells the real window. Too small a guess costs little; too large a one breaks the run. */
export const DEFAULT_CONTEXT_WINDOW = 8192;
