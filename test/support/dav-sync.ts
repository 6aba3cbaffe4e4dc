import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { CONTACTS } from '../../src/tools/contacts/book.ts';
import { sync } from '../../src/tools/dav/sync.ts';
import { addAccount } from './account.ts';
import { scratch } from './quiver.ts';
import { startRadicale } from './radicale.ts';

export const card = (uid, name, ...lines) =>
  ['BEGIN:VCARD', 'VERSION:3.0', `UID:${uid}`, `FN:${name}`, `N:${name};;;;`, ...lines, 'END:VCARD', ''].join('\r\n');

/** Stands before the server. `meddle(request, forward)` may give another answer, or none to drop the connection. */
async function startRelay(server) {
  const relay = { requests: [], meddle: undefined };
  const http = createServer(async (incoming, response) => {
    const { method, url: path, headers } = incoming;
    const body = await buffer(incoming);
    relay.requests.push(method);
    async function forward() {
      const { host, connection, 'transfer-encoding': chunked, ...passed } = headers;
      const init = { method, headers: passed, body: body.length > 0 ? body : undefined };
      const answer = await fetch(new URL(path, server.url), init);
      return { status: answer.status, etag: answer.headers.get('etag'), text: await answer.text() };
    }
    const request = { method, path, body: body.toString() };
    const answer = await Promise.resolve(relay.meddle ? relay.meddle(request, forward) : forward()).catch(() => null);
    if (answer) response.writeHead(answer.status, answer.etag ? { etag: answer.etag } : {}).end(answer.text);
    else response.destroy();
  }).listen(0, '127.0.0.1');
  await once(http, 'listening');
  onTestFinished(() => http.close().closeAllConnections());
  return Object.assign(relay, { url: `http://127.0.0.1:${http.address().port}/` });
}

/** A machine whose account syncs with a Radicale that has the address book `people` and the calendar `work`. */
export async function openSynced(context, what = CONTACTS) {
  const server = await startRadicale(context);
  await server.addAddressBook('people', 'People');
  await server.addCalendar('work', 'Work');
  const relay = await startRelay(server);
  const machine = scratch();
  const connect = () => addAccount(machine, { caldavUrl: relay.url, carddavUrl: relay.url });
  const account = await connect();
  const app = await machine.app();
  const states = async (kind) =>
    (await app.data.shelf(kind).list({ byTitle: true, limit: 1000 })).map((it) => it.state);
  return {
    ...{ server, relay, machine, app, account, connect },
    contacts: (action, args = {}) => machine.call('manage_contact', { action, ...args }),
    syncNow: () => sync(what, app, { when: 'now' }),
    stored: () => states(what.items),
    collections: () => states(what.collections),
    undo: async () => (await app.undo({ id: '', force: false, signal: new AbortController().signal })).report,
  };
}
