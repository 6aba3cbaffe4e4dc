import { openModel } from '../../src/models/open.ts';

/** Opens the model of a scripted endpoint as the library does. `ask` gives the reply, with the deltas that led to it. */
export async function openScripted(endpoint, { facts = undefined, ...choice } = {}) {
  const never = new AbortController().signal;
  const model = await openModel(
    { home: '', base_url: endpoint.url, model: 'scripted', ...choice },
    { signal: never, onProgress() {}, facts },
  );
  async function ask(request = {}, { signal = never, onDelta = (_) => {} } = {}) {
    const deltas = [];
    const whole = { system: 'Be brief.', tools: [], messages: [{ role: 'user', text: 'hi' }], ...request };
    const reply = await model.generate(whole, { signal, onDelta: (delta) => onDelta(delta) || deltas.push(delta) });
    return { ...reply, deltas };
  }
  return { model, ask };
}

export function factsInMap() {
  const values = new Map();
  return {
    get: async (key) => values.get(key),
    set: async (key, value) => void values.set(key, structuredClone(value)),
  };
}
