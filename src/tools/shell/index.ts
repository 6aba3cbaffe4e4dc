import * as z from 'zod';
import { count, head, oneLine, tail } from '../../core/text.ts';
import { defineFamily, defineTool, type Tool } from '../../core/tool.ts';
import examples from './examples.json' with { type: 'json' };
import { execute, OUTPUT_CHARS, source, timeout } from './execute.ts';

const MAX_PARALLEL = 8;

const bash = defineTool({
  name: 'bash',
  aliases: ['shell'],
  description: 'Run a shell command in the workspace and return its output.',
  input: z.object({ command: source, timeout }),
  marks: ['outside', 'private'],
  effects: ({ command }) => [{ kind: 'command', command, sandboxed: false }],
  run: ({ command, timeout }, context) => execute(['bash', '-c', '--', command], context, timeout),
});

const hostShell = defineTool({
  ...bash,
  name: 'host_shell',
  aliases: [],
  coveredBy: ['bash'],
  description: 'Run a command on the host itself, for system administration: services, packages, devices.',
});

/** Each command keeps its own head and tail, so that a noisy one cannot crowd out the others. */
function share(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const each = Math.floor(limit / 2);
  const notice = `[Over ${count(text.length - 2 * each)} characters left out. Run it alone with bash to read them.]`;
  return `${head(text, each)}\n${notice}\n${tail(text, each)}`;
}

const parallelShell = defineTool({
  name: 'parallel_shell',
  coveredBy: ['bash'],
  description: 'Run independent shell commands at the same time.',
  input: z.object({ commands: z.array(source).min(1).max(MAX_PARALLEL), timeout }),
  marks: ['outside', 'private'],
  effects: ({ commands }) => commands.map((command) => ({ kind: 'command', command, sandboxed: false })),
  async run({ commands, timeout }, context) {
    const results = await Promise.all(commands.map((command) => bash.run({ command, timeout }, context)));
    const limit = Math.max(100, Math.min(OUTPUT_CHARS, context.maxChars) / commands.length - 200);
    return {
      ok: results.every((result) => result.ok),
      text: results
        .map(({ text }, index) => `$ ${oneLine(commands[index] ?? '', 100)}\n${share(text, limit)}`)
        .join('\n\n'),
      data: { results: results.map(({ data }, index) => ({ command: commands[index], ...data })) },
    };
  },
});

const python = defineTool({
  name: 'python',
  coveredBy: ['bash'],
  description: 'Run Python code in the workspace and return what it prints.',
  input: z.object({ code: source, timeout }),
  marks: ['outside', 'private'],
  effects: ({ code }) => [{ kind: 'command', command: code, sandboxed: false }],
  async run({ code, timeout }, context) {
    const result = await execute(['python3', '-u', '-c', code], context, timeout);
    if (result.data?.exitCode === 127 && result.text.includes('python3: not found')) {
      return { ok: false, text: 'Python is not installed. The user can install python3; until then use another tool.' };
    }
    return result.data?.bytes === 0 && result.ok
      ? { ...result, text: '(no output; use print() to see a value)' }
      : result;
  },
});

export const shellTools: Tool[] = defineFamily(
  {
    name: 'shell',
    summary: 'commands, Python',
    guidance:
      'Use the shell only where no other tool fits, and never to look things up on the web. Report failures as they are.',
  },
  [bash, hostShell, parallelShell, python],
  examples,
);
