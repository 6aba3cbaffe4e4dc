/** From a request to a reply, with a toy vocabulary and a scripted model in the place of llama.cpp. */
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ContextOverflow, type Delta, type ModelReply, type ModelRequest, type ToolSpec } from '../src/core/model.ts';
import { callOpeners, spacedJson } from '../src/models/builtin/call-format.ts';
import type { LlamaVocabulary } from '../src/models/builtin/llama.ts';
import { createPromptWriter } from '../src/models/builtin/prompt.ts';
import { type Writer, writeReply } from '../src/models/builtin/reply.ts';
import { createSplitter } from '../src/models/builtin/splitter.ts';
import { createTokenizer } from '../src/models/builtin/tokenizer.ts';

const SEEDED = { seed: 1, numRuns: 500 };
const SPECIALS = ['<|im_start|>', '<|im_end|>', '<|tool_call|>', '<tool_response>', '</tool_response>'];
const BYTES = 256;

/** A token for each byte, and then the special ones. */
const vocabulary: LlamaVocabulary = {
  tokens: { bos: null, bosString: null, eosString: null, shouldPrependBosToken: false },
  tokenize: (text) =>
    text
      .split(new RegExp(`(${SPECIALS.join(' ').replaceAll('|', '\\|').replaceAll(' ', '|')})`))
      .flatMap((part) => (SPECIALS.includes(part) ? [BYTES + SPECIALS.indexOf(part)] : [...Buffer.from(part)])),
  detokenize: (tokens) =>
    Buffer.concat(tokens.map((token) => Buffer.from(SPECIALS[token - BYTES] ?? [token]))).toString(),
  iterateAllTokens: () => Array(BYTES + SPECIALS.length).keys(),
  getTokenAttributes(token) {
    const control = SPECIALS[token - BYTES]?.includes('|') ?? false;
    return { control, userDefined: token >= BYTES && !control, unknown: false };
  },
};
const tokenizer = createTokenizer(vocabulary);

const READ: ToolSpec = { name: 'read', description: 'Reads.', parameters: { type: 'object' } };
const readCall = (path: string): string => `{"name": "read", "arguments": {"path": "${path}"}}`;

function conversation(text: string): ModelRequest {
  return {
    system: `Be brief. ${text}`,
    tools: [{ ...READ, description: text }],
    messages: [
      { role: 'user', text },
      { role: 'assistant', text, calls: [{ id: '1', name: 'read', arguments: { path: text } }] },
      { role: 'tool', callId: '1', name: 'read', text },
      { role: 'user', text: 'Go on.' },
    ],
  };
}

describe('the prompt', () => {
  const TURNS = '{% for m in messages %}[{{ m.role }}]{{ m.content }}{% endfor %}';
  const TEACHES = 'Write <tool_call>{"name": NAME, "arguments": JSON}</tool_call>';
  const write = (template: string | undefined): string =>
    vocabulary.detokenize(tokenizer.encodePrompt(createPromptWriter(template, tokenizer)(conversation('a'))), true);

  test.each([
    ['ignores tools and calls', TURNS],
    ['has another form of call', `{{ tools | tojson if tools }} Write <function=NAME>${TURNS}`],
    ['refuses a system message', `{{ raise_exception('no') if messages[0].role == 'system' }}${TURNS}`],
    ['is broken', '{% for'],
    ['is missing', undefined],
  ])('holds everything when the template %s', (_, template) => {
    expect(write(template)).toMatch(
      /Be brief.*<tools>\n.*"name": "read".*<tool_call>\n\{"name": "read", "arguments": \{"path": "a"\}\}\n<\/tool_call>.*<tool_response>\na\n<\/tool_response>\nGo on\./s,
    );
  });

  test.each(['tojson', 'string'])('leaves the tools to a template that teaches the form and uses %s', (filter) => {
    const prompt = write(`{% for tool in tools or [] %}{{ tool | ${filter} }}{% endfor %}${TEACHES}${TURNS}`);
    expect(prompt).toMatch(/^\{"type": "function", "function": \{"name": "read"/);
    expect(prompt).not.toContain('<tools>');
  });

  test('turns thinking off', () => {
    expect(write(`${TURNS}{{ 'quiet' if enable_thinking is false }}`)).toMatch(/quiet$/);
  });

  test('gains no special token from any text, and loses no text', () => {
    const tokensFor = (text: string): number[] =>
      tokenizer.encodePrompt(createPromptWriter(undefined, tokenizer)(conversation(text)));
    const specialsFor = (text: string): number[] => tokensFor(text).filter((token) => token >= BYTES);
    const unit = fc.constantFrom(...SPECIALS, '<', '<|im_', 'end|>', '\uFDD0', 'é', '\n');
    fc.assert(
      fc.property(fc.string({ unit }), (text) => {
        expect(specialsFor(text)).toEqual(specialsFor('a'));
        expect(vocabulary.detokenize(tokensFor(text), true)).toContain(
          `user\n${text.replaceAll('\uFDD0', '')}<|im_end|>`,
        );
      }),
      SEEDED,
    );
  });

  test('writes JSON that reads back the same', () => {
    fc.assert(
      fc.property(fc.jsonValue(), (value) => {
        expect(JSON.stringify(JSON.parse(spacedJson(value)))).toBe(JSON.stringify(value));
      }),
      SEEDED,
    );
  });
});

describe('a reply', () => {
  /** `script` holds what the model writes each time it is asked to go on. `asked` is what it had been given. */
  async function reply(
    script: string[],
    { contextWindow = 2000, prompt = 'P:', maxOutput = undefined } = {},
  ): Promise<ModelReply & { asked: string[] }> {
    const asked: string[] = [];
    const engine: Writer['engine'] = {
      contextWindow,
      prefill: async () => 1,
      async *complete(tokens, _, grammar) {
        asked.push(vocabulary.detokenize(tokens, true) + (grammar ? '(grammar)' : ''));
        yield* vocabulary.tokenize(script.shift() ?? '', true);
      },
    };
    const streamed = { text: '', reasoning: '' };
    const onDelta = ({ kind, text }: Delta): void => {
      streamed[kind] += text;
    };
    const result = await writeReply(
      { engine, tokenizer },
      prompt,
      { tools: [READ], maxOutput },
      {
        signal: new AbortController().signal,
        onDelta,
      },
    );
    expect(result).toMatchObject(streamed);
    return { ...result, asked };
  }

  test('may be plain text', async () => {
    const text = 'Use <think> or {"name": "Ann"} 😀 <tool';
    const usage = { input: 2, output: Buffer.byteLength(text), cached: 1 };
    expect(await reply([text])).toMatchObject({ text, calls: [], cutOff: false, usage });
  });

  test('keeps reasoning apart, whoever opened it', async () => {
    const expected = { reasoning: 'No <tool_call>.', text: 'Yes.', calls: [] };
    expect(await reply(['<think>\nNo <tool_call>.\n</think>\n\nYes.'])).toMatchObject(expected);
    expect(await reply(['No <tool_call>.</think>Yes.'], { prompt: 'P:<think>\n' })).toMatchObject(expected);
  });

  test.each(['<tool_call>', '<|tool_call|>[', '[TOOL_CALLS]'])('takes %s as a call', async (opener) => {
    const { asked, ...result } = await reply([`Looking.\n${opener}`, readCall('a'), 'The file says hello.']);
    expect(result).toMatchObject({ text: 'Looking.', calls: [{ name: 'read', arguments: { path: 'a' } }] });
    expect(asked[1]).toBe('P:Looking.\n<tool_call>\n(grammar)');
  });

  test.each([
    ['', readCall('x')],
    ['', '<tool_response>'],
    ['[', readCall('x')],
    ['<call>', readCall('x')],
    ['```json\n', readCall('x')],
    ['```xml\n', '<tool_call>'],
    ['Run:\n```sh\nls\n```\n', '<tool_call>'],
    ['The ` mark.\n', '<tool_call>`'],
    ['The ` mark. ', `<tool_call>${readCall('x')}`],
  ])('after %j takes %s as a call', async (before, opener) => {
    const { asked, ...result } = await reply([before + opener, readCall('a')]);
    expect(result).toMatchObject({ text: before.trim(), calls: [{ name: 'read', arguments: { path: 'a' } }] });
    expect(asked[1]).toBe(`P:${before}<tool_call>\n(grammar)`);
  });

  test.each([
    `Like so:\n\`\`\`json\n${readCall('x')}\n\`\`\``,
    'Here:\n```json\n{"name": "read", "version": "1.0.0"}\n```',
    'Like so:\n```\n<tool_call>\n```',
    '```python\nTAG = "<tool_call>"\n```',
    '`<tool_call>` is answered by `<tool_response>`.',
    '<code><tool_call></code>',
    `It is ${readCall('x')}, then <tool_response>.`,
  ])('leaves %j as text', async (text) => {
    expect(await reply([text])).toMatchObject({ text, calls: [] });
    for (let at = 0; at < text.length; at++) {
      let said = '';
      const splitter = createSplitter(callOpeners([READ]), false, (delta) => {
        said += delta.text;
      });
      const opening = splitter.push(text.slice(0, at)) ?? splitter.push(text.slice(at)) ?? splitter.end();
      expect([opening, said]).toEqual([undefined, text]);
    }
  });

  test('ends with its first call', async () => {
    const { calls } = await reply(['a', 'b', 'a', 'c'].flatMap((path) => ['\n<tool_call>', readCall(path)]));
    expect(calls.map((call) => call.arguments)).toEqual([{ path: 'a' }]);
  });

  test('is cut off at the end of the window', async () => {
    expect(await reply(['<tool_call>', readCall('a'.repeat(99))], { contextWindow: 60 })).toMatchObject({
      cutOff: true,
      calls: [{ name: 'read', arguments: '{"path": "aaaaa' }],
    });
  });

  test('is cut off when it goes round in circles', async () => {
    const { cutOff, text } = await reply(['and again '.repeat(150)]);
    expect([cutOff, text.length]).toEqual([true, 512]);
  });

  test('is refused when the prompt does not fit', async () => {
    const refused = reply([], { prompt: 'a'.repeat(3000) });
    await expect(refused).rejects.toThrow(/3,000 tokens.*2,000.*--context-window/);
    await expect(refused).rejects.toBeInstanceOf(ContextOverflow);
  });

  test('is cut off at the cap that the request sets', async () => {
    expect(await reply(['one two three'], { maxOutput: 7 })).toMatchObject({ text: 'one two', cutOff: true });
  });

  test('is split the same way however the stream is cut, and never shows a call', () => {
    const split = (pieces: string[]): Record<Delta['kind'], string> => {
      const said = { text: '', reasoning: '' };
      const splitter = createSplitter(['<tool_call>'], false, ({ kind, text }) => {
        said[kind] += text;
      });
      if (pieces.every((piece) => splitter.push(piece) === undefined)) splitter.end();
      return said;
    };
    const piece = fc.constantFrom('<think>', '</think>', '<tool_call>', '<tool', '_call>', '<', 'a', ' ', '\n');
    fc.assert(
      fc.property(fc.array(piece), (pieces) => {
        const whole = split([pieces.join('')]);
        expect(split(pieces)).toEqual(whole);
        expect(split([...pieces.join('')])).toEqual(whole);
        expect(whole.text).not.toContain('<tool_call>');
      }),
      SEEDED,
    );
  });
});
