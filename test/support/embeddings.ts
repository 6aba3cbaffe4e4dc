import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** The words of each of these mean the same to the scripted model. */
const TOPICS = [/^(cook|dinner|vegetarian)$/, /^(lives|moved|oslo|bergen)$/, /^(hello|hi|thanks)$/];

/** A bag of words, each in a direction of its own that depends on `weights`. */
function vectorOf(text, { weights, dimensions }) {
  const vector = Array(dimensions).fill(0);
  for (const word of text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['']) {
    const topic = TOPICS.find((words) => words.test(word));
    const bytes = createHash('shake256', { outputLength: dimensions })
      .update(`${weights} ${topic ?? word}`)
      .digest();
    for (const [at, byte] of bytes.entries()) vector[at] += (byte - 127.5) * (topic ? 3 : 1);
  }
  return vector;
}

/**
 * Serves /v1/embeddings until the test ends. A test may change its fields: `weights` and `dimensions` stand for the
 * model that is loaded, and `intercept(request)` may give, or resolve to, a `[status, body]` to answer with.
 */
export async function scriptedEmbeddings(settings = {}) {
  const endpoint = { url: '', requests: [], weights: 'a', dimensions: 768, intercept: undefined, ...settings };
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(404).end();
    const body = { ...(await json(request)), authorization: request.headers.authorization };
    endpoint.requests.push(body);
    const data = body.input.map((text, index) => ({ index, embedding: vectorOf(text, endpoint) })).reverse();
    const [status, answer] = (await endpoint.intercept?.(body)) || [
      request.url === '/v1/embeddings' ? 200 : 404,
      { data },
    ];
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  endpoint.url = `http://127.0.0.1:${server.address().port}/v1`;
  return Object.assign(endpoint, {
    texts: () => endpoint.requests.flatMap(({ input }) => input),
    config: (model = 'embed') => ({
      endpoints: { local: { base_url: endpoint.url } },
      embedding_model: `local/${model}`,
    }),
  });
}
