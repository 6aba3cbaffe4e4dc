import { onTestFinished } from 'vitest';
import { scriptedEndpoint } from './scripted-endpoint.js';

export { call, delta, sse } from './scripted-endpoint.js';

/** A scripted endpoint that closes when the test ends. */
export async function scripted(script, options = {}) {
  const endpoint = await scriptedEndpoint(script, options);
  onTestFinished(() => endpoint.close());
  return endpoint;
}
