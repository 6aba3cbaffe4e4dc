import { pino } from 'pino';
import { inert } from '../../../core/inert.ts';
import { OWNER } from '../../../core/user.ts';
import { runTaskNow } from '../../scheduler/run-now.ts';
import { createServices } from '../../server/services.ts';
import { EXIT } from '../exit-codes.ts';
import { configFlags, type Options } from '../flags.ts';
import { interruptible } from '../interrupt.ts';
import { withApp } from '../open-app.ts';
import { fail, note, print } from '../terminal/screen.ts';
import { named } from './schedule.ts';

export function run(task: string, options: Options): Promise<number> {
  return withApp({ ...options, quiet: true }, async ({ data, store }) => {
    const { id, state } = await named(data, task);
    note(inert(`Running ${state.name}.`));
    const log = pino({ level: 'warn', base: undefined }, process.stderr);
    const services = createServices({ store, log, flags: configFlags(options) });
    return interruptible(async (signal) => {
      const { outcome, output } = await runTaskNow(services, { id: OWNER }, id, signal);
      if (outcome !== 'done') {
        fail(inert(output));
        return signal.aborted ? EXIT.interrupted : EXIT.failed;
      }
      print(process.stdout.isTTY ? inert(output) : output);
      return EXIT.done;
    });
  });
}
