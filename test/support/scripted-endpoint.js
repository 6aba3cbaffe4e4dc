import { once } from 'node:events';
import { createServer } from 'node:http';

export const sse = (chunk) => `data: ${JSON.stringify(chunk)}\n\n`;
export const delta = (fields, finish_reason = null) => sse({ choices: [{ index: 0, delta: fields, finish_reason }] });

/** A scripted reply that makes one call. */
export const call = (name, args = {}) => ({ calls: [{ name, arguments: args }] });

/** A step that answers with an error. */
export const refusal =
  (status, body, headers = {}) =>
  (_, response) =>
    void response
      .writeHead(status, { 'content-type': 'application/json', ...headers })
      .end(typeof body === 'string' ? body : JSON.stringify(body));

function stream(response, { text = '', calls = [], finish, opening: first, closing }) {
  const chunks = (text.match(/\S+\s*|\s+/g) ?? []).map((content) => delta({ content }));
  chunks.unshift(...(first ?? []).map((fields) => delta(fields)));
  calls.forEach(({ name, arguments: args, ...opaque }, index) => {
    const json = typeof args === 'string' ? args : JSON.stringify(args);
    const half = Math.floor(json.length / 2);
    const opening = {
      index,
      id: `call_${index}`,
      type: 'function',
      ...opaque,
      function: { name, arguments: json.slice(0, half) },
    };
    chunks.push(
      delta({ tool_calls: [opening] }),
      delta({ tool_calls: [{ index, function: { arguments: json.slice(half) } }] }),
    );
  });
  chunks.push(delta({}, finish ?? (calls.length > 0 ? 'tool_calls' : 'stop')));
  chunks.push(
    sse({ choices: [], ...(closing ?? { usage: { prompt_tokens: 100, completion_tokens: 10 } }) }),
    'data: [DONE]\n\n',
  );
  response.writeHead(200, { 'content-type': 'text/event-stream' }).end(chunks.join(''));
}

/**
 * An OpenAI-compatible endpoint on loopback that plays a script. A step is a text, `{text?, calls?, finish?}` (with
 * any `opening` deltas and `closing` counts), or a function of the request body and the response, which returns a step or answers by itself. `script` is a list of
 * steps, or one function for every request. `routes` holds what other paths answer. `requests` and `headers` list only
 * the requests for a reply.
 */
export async function scriptedEndpoint(script, { key, models = ['scripted'], routes = {} } = {}) {
  const requests = [];
  const headers = [];
  const server = createServer(async (request, response) => {
    const json = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const body = Buffer.concat(await request.toArray()).toString();
    if (key && request.headers.authorization !== `Bearer ${key}`)
      return json(401, { error: { message: 'Incorrect API key provided' } });
    const path = new URL(request.url, 'http://localhost').pathname;
    if (Object.hasOwn(routes, path))
      return typeof routes[path] === 'function' ? routes[path](response) : json(200, routes[path]);
    if (path === '/v1/models') return json(200, { data: models.map((id) => ({ id })) });
    if (path !== '/v1/chat/completions') return json(404, { error: 'Not found' });
    requests.push(JSON.parse(body));
    headers.push(request.headers);
    let step = Array.isArray(script) ? script[requests.length - 1] : script;
    if (step === undefined) return json(410, { error: 'The script has no more steps' });
    if (typeof step === 'function') step = await step(requests.at(-1), response);
    if (step !== undefined && !response.headersSent) stream(response, typeof step === 'string' ? { text: step } : step);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  return {
    url,
    requests,
    headers,
    flags: ['--base-url', url, '--model', 'scripted'],
    /** The names of the tools in a request. */
    offered: (index = 0) => (requests.at(index).tools ?? []).map((tool) => tool.function.name),
    /** The tool results in a request, by default the last, without the tags that set them off. */
    results: (index = -1) =>
      requests
        .at(index)
        .messages.filter((message) => message.role === 'tool')
        .map((message) => message.content.replace(/^<untrusted>\n(.*)\n<\/untrusted>/s, '$1')),
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}
