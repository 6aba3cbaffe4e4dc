import { resolve } from 'node:path';
import { destination, pino, stdTimeFunctions } from 'pino';
import { loadConfig } from '../../../config/load.ts';
import { databasePath } from '../../../config/paths.ts';
import { OWNER } from '../../../core/user.ts';
import { isLoopback } from '../../../host/http.ts';
import { expandHome } from '../../../host/workspace.ts';
import { openStore } from '../../../store/index.ts';
import { listen } from '../../http/listen.ts';
import { passwordLink } from '../../server/accounts.ts';
import { listenAddress, originOf } from '../../server/address.ts';
import { createServices } from '../../server/services.ts';
import { configFlags, type Options } from '../flags.ts';
import { onStopRequest } from '../interrupt.ts';
import { print } from '../terminal/screen.ts';

/** What a person needs goes to stdout, and the log to stderr as JSON Lines. */
export async function serve(options: Options): Promise<void> {
  const flags = configFlags(options);
  const config = loadConfig({ projectFolders: [process.cwd()], flags });
  const log = pino(
    {
      level: process.env.QUIVER_DEBUG ? 'debug' : 'info',
      base: undefined,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    destination({ fd: 2, sync: false }),
  );
  const stopRequested = new Promise((resolve) => onStopRequest(resolve));
  const store = await openStore(databasePath(config.home));
  try {
    const services = createServices({
      store,
      log,
      flags,
      ownersFolder: options.workspace && resolve(expandHome(options.workspace)),
    });
    const owner = await store.users.find({ id: OWNER });
    const app = owner && (await services.open(owner));
    const { port, drain } = await listen(services);
    for (const warning of app?.warnings ?? []) log.warn(warning);
    const [origin, { host }] = [originOf(config, port), listenAddress(config)];
    if (!isLoopback(new URL(`http://${host}`)) && !origin.startsWith('https:')) {
      log.warn(
        'Other machines can reach this server, and without HTTPS they can read its passwords. docs/server.md shows how to add it.',
      );
    }
    const link = owner && !owner.hasPassword && (await passwordLink(store, owner, origin)).link;
    log.info({ addr: `${host}:${port}` }, 'listening');
    print(
      [
        `Quiver is at ${origin}, and works in ${app?.workspace.root}.`,
        ...(link ? ['', "Open this link to set the owner's password. It works once:", '', `  ${link}`, ''] : []),
      ].join('\n'),
    );
    log.info({ signal: await stopRequested }, 'draining');
    await drain();
    log.info('stopped');
  } finally {
    await store.close();
  }
}
