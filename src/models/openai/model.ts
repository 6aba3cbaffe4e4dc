import type { IncomingMessage } from 'node:http';
import { createParser } from 'eventsource-parser';
import { QuiverError } from '../../core/errors.ts';
import { parseJson } from '../../core/json.ts';
import type { Delta, Model, ModelReply } from '../../core/model.ts';
import { networkCause } from '../../host/http.ts';
import { addressOf, callEndpoint, type Endpoint, explanationOf } from './endpoint.ts';
import { Chunk, ReplyBuilder } from './reply.ts';
import { requestBody } from './request.ts';

/** Far above the longest reply of any model, with its framing. */
const MAX_RESPONSE_CHARS = 128_000_000;

async function readReply(
  response: IncomingMessage,
  address: string,
  onDelta: (delta: Delta) => void,
): Promise<ModelReply> {
  const builder = new ReplyBuilder(onDelta);
  let done = false;
  const take = (data: string): void => {
    if (data.trim() === '[DONE]') {
      builder.finished = true;
      done = true;
      return;
    }
    const chunk = Chunk.safeParse(parseJson(data));
    if (!chunk.success) {
      throw new QuiverError(
        `${address} did not answer as an OpenAI-compatible endpoint does. Check base_url; it usually ends in /v1.`,
      );
    }
    if (chunk.data.error) throw new QuiverError(`${address} reported an error: ${explanationOf(data)}.`);
    builder.add(chunk.data);
    if (chunk.data.choices?.[0]?.finish_reason === 'content_filter') {
      throw new QuiverError(`The content filter of ${address} stopped the reply.`);
    }
  };
  const parser = createParser({ onEvent: ({ data }) => data.trim() && take(data) });
  const streamed = !/json|html/.test(response.headers['content-type'] ?? '');
  let whole = '';
  let size = 0;
  for await (const text of response.setEncoding('utf8')) {
    size += text.length;
    if (size > MAX_RESPONSE_CHARS) throw new QuiverError(`${address} sent more than 128 MB in one reply.`);
    if (streamed) parser.feed(text);
    else whole += text;
    // Reading to the end keeps the connection for the next request, but some servers never end the stream.
    if (done && !response.complete) break;
  }
  if (streamed) parser.feed('\n\n');
  else take(whole);
  if (!builder.finished) {
    throw new QuiverError(`${address} ended its reply early. Look at the server's log, then try \`quiver continue\`.`);
  }
  return builder.build();
}

/** A model behind the chat completions API. */
export function openAiModel(endpoint: Endpoint, name: string, contextWindow: number): Model {
  const address = addressOf(endpoint);
  return {
    name,
    contextWindow,
    async generate(request, { signal, onDelta }) {
      const response = await callEndpoint(endpoint, 'chat/completions', { body: requestBody(name, request), signal });
      return readReply(response, address, onDelta).catch((error: unknown) => {
        if (error instanceof QuiverError || signal.aborted) throw error;
        throw new QuiverError(`${address} broke off its reply: ${networkCause(error)}. Try \`quiver continue\`.`);
      });
    },
    close: async () => undefined,
  };
}
