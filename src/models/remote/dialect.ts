import type { Delta, ModelReply, ModelRequest } from '../../core/model.ts';
import type { Quirks } from './quirks.ts';

/** All that shapes a request besides the conversation. */
export interface Target {
  model: string;
  window: number | undefined;
  thinking: boolean | undefined;
  quirks: Quirks;
}

export interface WireReply extends Omit<ModelReply, 'replay'> {
  /** JSON that comes back as `replay.data` with this reply, in later requests to the same model. */
  keep?: unknown;
}

/** Puts one reply together from the events of its stream. */
export interface ReplyReader {
  /** Returns false for an event that is not of this API. */
  add(event: unknown): boolean;
  /** Undefined until the server has said how the reply ends. With `closed`, nothing more will follow. */
  readonly ending: 'finished' | 'closed' | 'filtered' | 'failed' | undefined;
  build(): WireReply;
}

/** One API's wire format. It does no I/O and holds no state, so the same conversation always gives the same bytes. */
export interface Dialect {
  /** As in "did not answer as … does". */
  title: string;
  path: string;
  framing: 'events' | 'lines';
  /** Whether a tool's result can hold pictures. Where it cannot, they follow in a message of the user's. */
  picturesInResults?: boolean;
  /** `request` is the outgoing copy: any `replay` in it is this model's own. */
  body(request: ModelRequest, target: Target): object;
  reader(onDelta: (delta: Delta) => void, request: ModelRequest): ReplyReader;
}
