import { expect } from 'vitest';
import { addAccount } from './account.ts';
import { startDovecot } from './dovecot.ts';
import { scratch } from './quiver.ts';

export const uidsIn = (text) => [...text.matchAll(/^uid: (\S+)/gm)].map(([, uid]) => uid);
export const subjectsIn = (text) => [...text.matchAll(/^Subject: (.*)/gm)].map(([, subject]) => subject);

/** A user with one account on a Dovecot of its own. `account` goes to `addAccount`, and the rest to `startDovecot`. */
export async function openMailbox(context, { account, ...options } = {}) {
  const dovecot = await startDovecot(context, options);
  const machine = scratch();
  await addAccount(machine, { imap: dovecot.port, ...account });
  const app = await machine.app();
  const signal = new AbortController().signal;
  async function ok(name, args = {}, more = {}) {
    const result = await machine.call(name, args, more);
    expect(result.outcome, result.text).toBe('ok');
    return result.text;
  }
  async function refused(name, args = {}) {
    const result = await machine.call(name, args);
    expect(result.outcome, result.text).not.toBe('ok');
    return result.text;
  }
  return {
    dovecot,
    machine,
    app,
    ok,
    refused,
    uidOf: async (subject) => uidsIn(await ok('search_emails', { query: `subject:"${subject}"` }))[0],
    subjects: async (folder) => (await dovecot.messages(folder)).map(({ subject }) => subject).sort(),
    undo: async (force = false) => (await app.undo({ id: '', force, signal })).report,
  };
}
