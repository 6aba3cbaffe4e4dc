import { standIn } from './stand-in.ts';

const event = (data) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`;
const failure = (status, message) => [status, { type: 'error', error: { type: 'invalid_request_error', message } }];
const isThought = ({ type }) => type.endsWith('thinking');

/** A block as its opening and its deltas. */
function piecesOf(block) {
  if (block.type === 'text')
    return [
      { ...block, text: '' },
      { type: 'text_delta', text: block.text },
    ];
  if (block.type === 'thinking') {
    const { thinking, signature } = block;
    return [
      { type: 'thinking', thinking: '' },
      { type: 'thinking_delta', thinking },
      { type: 'signature_delta', signature },
    ];
  }
  if (block.type !== 'tool_use') return [block];
  const halves = JSON.stringify(block.input).split(/(?<=:)/);
  return [
    { ...block, id: 'toolu_1', input: {} },
    ...halves.map((partial_json) => ({ type: 'input_json_delta', partial_json })),
  ];
}

function streamOf(blocks) {
  const usage = { input_tokens: 5, cache_read_input_tokens: 700, cache_creation_input_tokens: 95, output_tokens: 1 };
  const events = blocks.flatMap((block, index) => {
    const [content_block, ...deltas] = piecesOf(block);
    return [
      { type: 'content_block_start', index, content_block },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ];
  });
  const stop_reason = blocks.at(-1).type === 'tool_use' ? 'tool_use' : 'end_turn';
  const ending = [
    { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: 20 } },
    { type: 'message_stop' },
  ];
  return [{ type: 'message_start', message: { usage } }, { type: 'ping' }, ...events, ...ending].map(event).join('');
}

function breachOf(body, { signed, adaptive, maxTokens }) {
  const { messages, thinking, max_tokens } = body;
  const blocks = messages.flatMap(({ content }) => content);
  if (!(max_tokens <= maxTokens)) return `max_tokens: ${max_tokens} > ${maxTokens}, which is the maximum allowed`;
  if (JSON.stringify(body).split('"cache_control"').length > 5) return 'A maximum of 4 blocks with cache_control';
  if (thinking?.type === 'adaptive' && !adaptive) return 'adaptive thinking is not supported on this model';
  if (thinking?.budget_tokens >= max_tokens) return '`max_tokens` must be greater than the budget';
  if (blocks.some(({ type, text }) => type === 'text' && !text.trim())) return 'text content blocks must be non-empty';
  if (blocks.some((block) => isThought(block) && !signed.has(JSON.stringify(block)))) {
    return 'messages.1.content.0: Invalid `signature` in `thinking` block';
  }
  for (const [index, { role, content }] of messages.entries()) {
    if (role !== ['user', 'assistant'][index % 2]) return 'Turns are out of order';
    const ids = content.filter(({ type }) => type === 'tool_use').map(({ id }) => id);
    if (ids.some((id, at) => messages[index + 1]?.content[at]?.tool_use_id !== id))
      return 'A tool_use has no tool_result';
  }
  const asked = messages.findLastIndex(({ role, content }) => role === 'user' && content[0].type === 'text');
  const opening = messages[asked + 1]?.content[0];
  if (thinking?.type === 'enabled' && opening && !isThought(opening)) return 'The turn must open with a thought';
}

/** The Messages API with its documented rules. A step is a list of blocks, or an error to send inside the stream. */
export async function anthropicServer(script, { adaptive = true, maxTokens = 64_000, describes = true } = {}) {
  const signed = new Set();
  const requests = [];
  const refused = [];
  const url = await standIn(({ path, headers, body }) => {
    if (headers['x-api-key'] !== 'sk-ant') return failure(401, 'x-api-key header is required');
    if (!headers['anthropic-version']) return failure(400, 'anthropic-version: header is required');
    if (path === '/v1/models') return [200, { data: [{ type: 'model', id: 'claude' }] }];
    if (path === '/v1/models/claude' && describes) {
      const capabilities = { thinking: { types: { adaptive: { supported: adaptive } } } };
      return [200, { max_input_tokens: 200_000, max_tokens: maxTokens, capabilities }];
    }
    if (path !== '/v1/messages') return failure(404, 'Not found');
    const breach = breachOf(body, { signed, adaptive, maxTokens });
    if (breach) return refused.push(breach) && failure(400, breach);
    const step = script[requests.push(body) - 1];
    if (!step) return failure(410, 'The script has no more steps');
    if (step.error) return [200, event({ type: 'error', ...step }), 'text/event-stream'];
    for (const block of step.filter(isThought)) signed.add(JSON.stringify(block));
    return [200, streamOf(step), 'text/event-stream'];
  });
  return { url, requests, refused, signed, settings: { base_url: url, model: 'claude', api_key: 'sk-ant' } };
}
