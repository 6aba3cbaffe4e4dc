import { expect, test } from 'vitest';
import { call, scripted } from './support/model.ts';
import { scratch } from './support/quiver.ts';
import { withMail } from './support/sending.ts';
import { inTerminal } from './support/terminal.ts';

const draft = (subject) => call('draft_email', { to: 'ana@example.com', subject, body: 'At noon?' });

async function drafting(context, script) {
  const machine = scratch();
  machine.configure({ base_url: (await scripted(script)).url, model: 'scripted' });
  return { machine, ...(await withMail(context, machine)) };
}

test('the terminal offers each draft, to edit, send or discard', async (context) => {
  const { machine, smtp, dovecot } = await drafting(context, [draft('Lunch'), draft('Tea'), 'Drafted.']);
  const env = { EDITOR: 'sed -i.old -e s/noon/one/ -e s/^Cc:/Cc:bo@example.com/' };
  const terminal = inTerminal(context, machine, ['run', 'Write to Ana'], { env });
  await terminal.sees(/Subject: Lunch.*At noon\?\s+\[s\]end/s);
  terminal.type('e');
  await terminal.sees(/Cc: bo@example.com.*At one\?\s+\[s\]end/s);
  terminal.type('s');
  await terminal.sees(/Sent to ana@example.com, bo@example.com.*Subject: Tea.*\[s\]end/s);
  terminal.type('d');
  await terminal.sees(/Discarded.\s+exit code 0/);
  expect(smtp.received.map(({ mail }) => mail.text.trim())).toEqual(['At one?']);
  expect(await dovecot.messages('drafts')).toEqual([]);
});

test('with no terminal, a line says how to send the draft', async (context) => {
  const { machine, smtp } = await drafting(context, [draft('Lunch'), 'Drafted.']);
  const { stderr } = await machine.run(['run', 'Write to Ana']);
  const [, json] = /quiver tools call send_email '(.*)'/.exec(stderr);
  expect(smtp.received).toEqual([]);
  expect((await machine.run(['tools', 'call', 'send_email', json, '--yes'])).stdout).toMatch(/^Sent to ana/);
});
