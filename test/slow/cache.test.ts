import { expect, test } from 'vitest';
import { jsonLines } from '../support/quiver.ts';
import { LLAMA_SERVER, startLlamaServer } from './support/llama-server.ts';
import { needModel, needProgram, steadyUser, TRIES } from './support/real-model.ts';

const TRIP = `# Trip to Bergen
Train leaves Oslo on Friday at 08:25 from platform 3.
The hotel is the Havnekontoret, booking number 55120.
Dinner on Friday is at 19:00, for four people.
On Saturday the fjord boat leaves at 10:00. Tickets cost 690 kroner each.
The train home leaves on Sunday at 15:57.
`;

const TURNS = [
  'Read trip.md and tell me where we are going.',
  'When does the train leave?',
  'From which platform?',
  'What is the hotel called?',
  'And the booking number?',
  'What time is dinner on Friday?',
  'How many of us are there?',
  'What are we doing on Saturday?',
  'How much is one ticket?',
  'Thanks. When do we go home?',
];

test("in ten turns on one subject, each a new process, 90% of the prompt after the first request comes from llama-server's cache", {
  ...TRIES,
  timeout: 1_800_000,
}, async (context) => {
  needProgram(context, LLAMA_SERVER);
  const url = await startLlamaServer(await needModel(context));
  const user = steadyUser(context, { 'trip.md': TRIP });
  for (const [index, turn] of TURNS.entries()) {
    const { code, stderr } = await user.run([
      index === 0 ? 'run' : 'continue',
      '--base-url',
      url,
      '--max-rounds',
      '4',
      turn,
    ]);
    expect(code, stderr).toBe(0);
  }
  const events = jsonLines((await user.run(['session', 'export', '--json'])).stdout);
  const later = events.flatMap((event) => (event.type === 'reply' ? event.usage : [])).slice(1);
  const sum = (key) => later.reduce((total, usage) => total + usage[key], 0);
  const offers = events.filter(({ type }) => type === 'offer').length;
  console.log(
    `${sum('cached')} of ${sum('input')} prompt tokens were cached, in ${later.length} requests with ${offers} offers`,
  );
  expect(later.length).toBeGreaterThanOrEqual(9);
  expect(sum('cached') / sum('input')).toBeGreaterThanOrEqual(0.9);
});
