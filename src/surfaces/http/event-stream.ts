import { streamSSE } from 'hono/streaming';
import { failureOf } from './failure.ts';
import type { Anonymous } from './handler.ts';
import { callerOf } from './sign-in.ts';

const HEARTBEAT_MS = 5000;

/** Gives `work` a signal that aborts when the client goes away or the server closes. */
export async function whileConnected<Result>(
  { server, context }: Anonymous,
  work: (connected: AbortController) => Promise<Result>,
): Promise<Result> {
  const connected = new AbortController();
  const abort = (): void => connected.abort();
  const signals = [context.req.raw.signal, server.closing];
  for (const signal of signals) signal.aborted ? abort() : signal.addEventListener('abort', abort);
  try {
    return await work(connected);
  } finally {
    for (const signal of signals) signal.removeEventListener('abort', abort);
  }
}

/** Server-sent events. A heartbeat keeps proxies from closing a quiet stream, and ends one whose caller has been signed out. */
export function eventStream(
  request: Anonymous,
  messages: (signal: AbortSignal) => AsyncIterable<{ data: string; id?: string }>,
): Response {
  const { server, context } = request;
  context.header('x-accel-buffering', 'no');
  return streamSSE(context, (stream) =>
    whileConnected(request, async (connected) => {
      const beat = async (): Promise<unknown> =>
        (await callerOf(context, server)) ? stream.write(':\n\n') : connected.abort();
      const heartbeat = setInterval(() => beat().catch(() => connected.abort()), HEARTBEAT_MS);
      stream.onAbort(() => connected.abort());
      try {
        for await (const message of messages(connected.signal)) await stream.writeSSE(message);
      } catch (error) {
        await stream.writeSSE({ event: 'error', data: JSON.stringify(failureOf(error).body) });
      } finally {
        clearInterval(heartbeat);
      }
    }),
  );
}
