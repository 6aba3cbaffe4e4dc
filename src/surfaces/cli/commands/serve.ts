import { OWNER } from '../../../core/user.ts';
import { isLoopback } from '../../../host/http.ts';
import { listen } from '../../http/listen.ts';
import { passwordLink } from '../../server/accounts.ts';
import { listenAddress, originOf } from '../../server/address.ts';
import type { Options } from '../flags.ts';
import { runUntilStopped } from '../long-lived.ts';
import { print } from '../terminal/screen.ts';

/** What a person needs goes to stdout. */
export function serve(options: Options): Promise<void> {
  return runUntilStopped(options, async (services) => {
    const { store, log } = services;
    const config = services.config();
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
    return { drain };
  });
}
