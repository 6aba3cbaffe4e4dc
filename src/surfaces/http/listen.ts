import { once, setMaxListeners } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { getRequestListener } from '@hono/node-server';
import { backgroundHandler } from '../../app/background.ts';
import { BACKGROUND_JOB } from '../../core/background.ts';
import { codeOf, messageOf, QuiverError } from '../../core/errors.ts';
import { listenAddress } from '../server/address.ts';
import { INDEX_JOB } from '../server/indexing.ts';
import { createPreparer, PREPARE_JOB } from '../server/preparation.ts';
import { RUN_JOB, runHandler } from '../server/runner.ts';
import type { Services } from '../server/services.ts';
import { createHttpApp } from './app.ts';
import { limitAttempts } from './attempts.ts';

/** Within the 10 s that Docker allows by default. What is not done by then goes on after the restart. */
const GRACE_MS = 8000;
const GOODBYE_MS = 500;
/** How often to look for background work that a terminal has left. */
const ADOPT_MS = 5000;
/** Longer than a proxy keeps an idle connection, so that none is closed just as the proxy uses it. */
const KEEP_ALIVE_MS = 125_000;

const CAUSES: Record<string, string> = {
  EADDRINUSE: 'the port is in use, perhaps by another Quiver',
  EACCES: 'only root may use that port',
  EADDRNOTAVAIL: 'this machine has no such address',
  ENOTFOUND: 'there is no such host',
};

/** Serves the app and the API, and works on jobs, until `drain` is called. */
export async function listen(services: Services): Promise<{ port: number; drain(): Promise<void> }> {
  const config = services.config();
  const { host, port: wanted } = listenAddress(config);
  const http = createServer({ keepAliveTimeout: KEEP_ALIVE_MS });
  await once(http.listen(wanted, host.replace(/^\[|\]$/g, '')), 'listening').catch((error: unknown) => {
    throw new QuiverError(
      `Cannot listen on ${host}:${wanted}: ${CAUSES[codeOf(error) ?? ''] ?? messageOf(error)}. Choose another with --addr HOST:PORT.`,
    );
  });
  const address = http.address();
  const port = typeof address === 'object' && address ? address.port : wanted;
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const site = { host, publicUrl: config.public_url ? new URL(config.public_url) : undefined };
  const preparer = createPreparer(services);
  const app = createHttpApp({ ...services, site, port, preparer, attempts: limitAttempts(), closing: closing.signal });
  http.on('request', getRequestListener(app.fetch));
  const index = services.indexing.handler(async (id) => {
    const user = await services.store.users.find({ id });
    return user && (await services.open(user, { chatOnly: true })).data;
  });
  const background = backgroundHandler({
    ...services,
    lend: ({ config, modelFacts: facts }, signal) =>
      services.models.lend(config, { signal, facts, onProgress: () => undefined }),
  });
  const worker = await services.store.jobs.work(
    {
      [RUN_JOB]: runHandler(services),
      [PREPARE_JOB]: preparer.handler,
      [INDEX_JOB]: index,
      [BACKGROUND_JOB]: background,
    },
    (error, { kind }) => services.log.error({ job: kind, error: messageOf(error) }, 'job failed'),
  );
  const adopt = (): Promise<void> =>
    worker
      .adopt(({ kind }) => kind === BACKGROUND_JOB)
      .catch((error: unknown) => services.log.error({ error: messageOf(error) }, 'jobs could not be read'));
  const adopting = setInterval(adopt, ADOPT_MS);
  return {
    port,
    async drain() {
      clearInterval(adopting);
      const closed = new Promise((resolve) => http.close(resolve));
      await worker.drain(GRACE_MS);
      closing.abort();
      await Promise.race([closed, sleep(GOODBYE_MS)]);
      http.closeAllConnections();
      await services.models.close();
      await services.indexing.close();
    },
  };
}
