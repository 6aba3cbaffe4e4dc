import fc from 'fast-check';
import { expect, test } from 'vitest';
import { killAndContinue } from '../support/crash.ts';

// From the user's message to the start of the last command, which leaves time for the kill to land within the run.
const point = fc.noBias(
  fc.record({ afterEvent: fc.integer({ min: 2, max: 24 }), delayMs: fc.integer({ min: 0, max: 25 }) }),
);

test.each(fc.sample(point, { seed: 11, numRuns: 50 }))(
  'killed $delayMs ms after event $afterEvent, a run loses no result and repeats no call',
  async (moment) => {
    expect(await killAndContinue(moment)).toBe(true);
  },
);
