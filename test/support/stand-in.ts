import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/** A server on loopback that closes when the test ends. `answer` returns `[status, json]` or `[status, text, type]`. */
export async function standIn(answer) {
  const server = createServer(async (request, response) => {
    const text = Buffer.concat(await request.toArray()).toString();
    const { pathname: path } = new URL(request.url, 'http://localhost');
    const [status, body, type] = answer({ path, headers: request.headers, body: text && JSON.parse(text) });
    response.writeHead(status, { 'content-type': type ?? 'application/json' }).end(type ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

/** Whether each request starts with the bytes of the one before, leaving aside its closing brackets and cache marks. */
export function extendEachOther(requests) {
  const texts = requests.map((body) =>
    JSON.stringify(body, (key, value) => (key === 'cache_control' ? undefined : value)),
  );
  return texts.length > 1 && texts.slice(1).every((text, index) => text.startsWith(texts[index].slice(0, -2)));
}
