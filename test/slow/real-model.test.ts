/** A real model does real tasks through the command, on the built-in engine and behind llama-server. */
import { describe, expect, type TestContext, test } from 'vitest';
import { type EventOf, SessionEvent } from '../../src/core/event.ts';
import { jsonLines } from '../support/quiver.ts';
import { LLAMA_SERVER, startLlamaServer } from './support/llama-server.ts';
import { needEngine, needModel, needProgram, steadyUser, TRIES } from './support/real-model.ts';

const CONFIG = '[server]\nhost = example.org\nport = 4471\ndebug = false\n';

/** Readies a model for the user whose data folder is `data`, and gives the flags that select it. */
type Route = (context: TestContext, data: string) => Promise<string[]>;

const builtIn: Route = async (context, data) => ['--model', await needEngine(context, data)];

const llamaServer =
  (tools: boolean): Route =>
  async (context) => {
    needProgram(context, LLAMA_SERVER);
    const url = await startLlamaServer(await needModel(context), { tools });
    // Packaged builds of llama-server may lack vector instructions, so the prompt is kept short.
    return ['--base-url', url, '--tool', 'read_file', '--tool', 'edit_file'];
  };

describe.for([
  { name: 'the built-in engine', route: builtIn },
  { name: 'llama-server with native calls', route: llamaServer(true) },
  { name: 'llama-server with the text protocol', route: llamaServer(false), byText: true },
])('through $name', ({ route, byText = false }) => {
  async function ask(context: TestContext, request: string): Promise<{ replies: EventOf<'reply'>[]; file: string }> {
    const user = steadyUser(context, { 'config.ini': CONFIG });
    const flags = await route(context, user.data);
    const { code, stdout, stderr } = await user.run(['run', request, '--json', '--max-rounds', '5', ...flags]);
    await context.annotate(stdout.replace(/^.*"type":"(system|offer)".*\n/gm, ''));
    expect(code, stderr + stdout).toBe(0);
    expect(stderr).not.toMatch(/llama_|ggml|node-llama-cpp/);
    expect(/as text/.test(stderr), stderr).toBe(byText);
    const events = SessionEvent.array().parse(jsonLines(stdout));
    return { replies: events.filter((event) => event.type === 'reply'), file: user.read('config.ini') };
  }

  const callTo = (name: RegExp): unknown =>
    expect.objectContaining({
      name: expect.stringMatching(name),
      arguments: expect.objectContaining({ path: expect.stringMatching(/config\.ini$/) }),
    });

  test('a model reads a file and answers from it', TRIES, async (context) => {
    const { replies, file } = await ask(context, 'Read config.ini and tell me which port it sets.');
    expect(replies.flatMap((reply) => reply.calls)).toContainEqual(callTo(/^(read_file|head_tail)$/));
    expect(replies.at(-1)?.text).toContain('4471');
    expect(replies[1]?.usage?.cached).toBeGreaterThanOrEqual(0.9 * (replies[0]?.usage?.input ?? Infinity));
    expect(file).toBe(CONFIG);
  });

  test('a model changes a file on request', TRIES, async (context) => {
    const { replies, file } = await ask(context, 'In config.ini, replace 4471 with 9000.');
    expect(replies.flatMap((reply) => reply.calls)).toContainEqual(callTo(/^edit_file$/));
    expect(replies.map((reply) => reply.text).join()).not.toContain('tool_call');
    expect(file).toBe(CONFIG.replace('4471', '9000'));
  });
});
