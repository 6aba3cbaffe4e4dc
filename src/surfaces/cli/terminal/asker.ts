import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Approval, Asker, Verdict } from '../../../core/question.ts';
import { diffLines } from './calls.ts';
import { inert, isRich, type Paint, painter } from './style.ts';
import { type Tty, withTty } from './tty.ts';

const DISCARD_MS = 40;
const CTRL_C = 3;

/** One line from the user; Ctrl-D gives an empty one. Ctrl-C stops the run, as it does at any other time. */
function readLine(prompt: string, { input, output }: Tty, signal: AbortSignal): Promise<string> {
  signal.throwIfAborted();
  const lines = createInterface({ input, output, prompt, terminal: isRich(output), signal });
  return new Promise((resolve, reject) => {
    let answer: string | undefined;
    lines.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
    lines.once('line', (line) => {
      answer = line.trim();
      lines.close();
    });
    lines.on('close', () => {
      if (answer === undefined) output.write('\n');
      if (signal.aborted) reject(signal.reason);
      else resolve(answer ?? '');
    });
    lines.prompt();
  });
}

/** Throws away what was typed before a question is shown, so that a stray "y" cannot answer it. */
async function discardTypeAhead({ input }: Tty): Promise<void> {
  const ignore = (keys: Buffer): void => {
    if (keys.includes(CTRL_C)) process.kill(process.pid, 'SIGINT');
  };
  input.setRawMode(true).on('data', ignore).resume();
  await sleep(DISCARD_MS);
  input.off('data', ignore).pause().setRawMode(false);
}

function describe({ tool, actions, changes }: Approval, paint: Paint): string[] {
  const reasons = [...new Set(actions.map((action) => action.reason))];
  return [
    ...reasons.flatMap((reason) => [
      `${paint('yellow', '?')} ${paint('bold', tool)} wants to ${reason}:`,
      ...actions
        .filter((action) => action.reason === reason)
        .flatMap((action) => inert(action.target).split('\n'))
        .map((line) => `  ${paint('cyan', line)}`),
    ]),
    ...changes.flatMap((change) => diffLines(change, change.path, Infinity, paint)),
  ];
}

function verdictOf(answer: string): Verdict {
  if (/^(y|yes|yep|ok|okay|sure)(,? please)?[.!]?$/i.test(answer)) return { kind: 'once' };
  return { kind: 'no', reason: answer.replace(/^no?(?:$|[,.:;]\s*)/i, '') };
}

/** Puts questions to the person at the terminal. */
export const terminalAsker: Asker = {
  approve: (question, signal) =>
    withTty(async (tty) => {
      const paint = painter(tty.output);
      await discardTypeAhead(tty);
      tty.output.write(`${describe(question, paint).join('\n')}\n`);
      const choices = paint('dim', '[y]es, [N]o, or say what to do instead:');
      return verdictOf(await readLine(`  Allow? ${choices} `, tty, signal));
    }),
  clarify: ({ text, options }, signal) =>
    withTty(async (tty) => {
      const paint = painter(tty.output);
      await discardTypeAhead(tty);
      const listed = options.map((option, index) => `  ${paint('dim', `${index + 1}.`)} ${inert(option)}\n`);
      tty.output.write(`${paint('yellow', '?')} ${paint('bold', inert(text))}\n${listed.join('')}`);
      const answer = await readLine('  Your answer: ', tty, signal);
      return options.includes(answer) ? answer : (options[Number(answer) - 1] ?? answer);
    }),
};
