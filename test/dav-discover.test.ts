import { expect, test } from 'vitest';
import { discover } from '../src/tools/dav/discover.ts';
import { addAccount } from './support/account.ts';
import { scratch } from './support/quiver.ts';
import { startRadicale } from './support/radicale.ts';

test("collections are found from a server's, a user's or their own address, and failures say why", async (context) => {
  const server = await startRadicale(context);
  await server.addCalendar('work', 'Work &amp; more');
  await server.addCalendar('tasks', 'Tasks', { holds: 'VTODO' });
  await server.addAddressBook('people', '2024');
  const machine = scratch();
  const reach = await machine.app();
  async function names(protocol, url, more = {}) {
    const account = await addAccount(machine, { caldavUrl: url, carddavUrl: url, ...more });
    return (await discover(protocol, account, reach)).map(({ name, readOnly }) => [name, readOnly]);
  }

  for (const url of [server.url, server.home, `${server.home}work/`])
    expect(await names('caldav', url)).toEqual([['Work & more', false]]);
  expect(await names('carddav', server.url)).toEqual([['2024', false]]);
  await expect(names('caldav', server.url, { password: 'wrong' })).rejects.toThrow(/refused the user name/);
  await server.stop();
  await expect(names('caldav', server.url)).rejects.toThrow(/could not be reached/);
});
