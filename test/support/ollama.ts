import { standIn } from './stand-in.ts';

/** Ollama's own API with one model, `qwen`. A step is a `message`, with any `prompt_eval_count` to report. */
export async function ollamaServer(
  script,
  { trained = 40_960, parameters = '', loaded = [], tools = true, capabilities = undefined } = {},
) {
  const requests = [];
  const model_info = { 'general.architecture': 'qwen3', 'qwen3.context_length': trained };
  const facts = {
    '/api/version': { version: '0.20.0' },
    '/api/tags': { models: [{ name: 'qwen:latest' }] },
    '/api/ps': { models: loaded },
    '/api/show': { parameters, model_info, capabilities },
  };
  const url = await standIn(({ path, body }) => {
    if (facts[path]) return [200, facts[path]];
    if (path !== '/api/chat') return [404, '404 page not found', 'text/plain'];
    if (body.tools && !tools) return [400, { error: 'qwen:latest does not support tools' }];
    if (
      body.messages
        .flatMap(({ tool_calls = [] }) => tool_calls)
        .some((call) => typeof call.function.arguments !== 'object')
    ) {
      return [400, { error: 'json: cannot unmarshal string into Go struct field' }];
    }
    const step = script[requests.push(body) - 1];
    if (!step) return [410, { error: 'The script has no more steps' }];
    const { prompt_eval_count = Math.ceil(JSON.stringify(body).length / 4), ...message } = step;
    const lines = [
      { message: { role: 'assistant', content: '', ...message }, done: false },
      {
        message: { role: 'assistant', content: '' },
        done: true,
        done_reason: 'stop',
        prompt_eval_count,
        eval_count: 9,
      },
    ];
    return [200, lines.map((line) => `${JSON.stringify(line)}\n`).join(''), 'application/x-ndjson'];
  });
  return { url, requests, flags: ['--base-url', `${url}/v1`, '--model', 'qwen'] };
}
