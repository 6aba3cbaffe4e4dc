import type { ApiName } from './remote/endpoint.ts';
import type { Quirks } from './remote/quirks.ts';

export interface Service {
  name: string;
  baseUrl: string;
}

interface HostedService extends Service {
  /** What errors would teach, known beforehand so that no request is wasted. */
  quirks?: Quirks;
  /** A window that its chat models have at least, for when it tells none. An overflow corrects it. */
  window?: number;
}

export const HOSTED_SERVICES: HostedService[] = [
  {
    name: 'OpenAI',
    baseUrl: 'https://api.openai.com/v1',
    window: 128_000,
    quirks: { outputField: 'max_completion_tokens', thinkingSwitch: 'reasoning_effort' },
  },
  { name: 'Anthropic', baseUrl: 'https://api.anthropic.com/v1', window: 200_000 },
  { name: 'OpenRouter', baseUrl: 'https://openrouter.ai/api/v1', quirks: { thinkingSwitch: 'reasoning' } },
  {
    name: 'DeepSeek',
    baseUrl: 'https://api.deepseek.com/v1',
    window: 128_000,
    quirks: { pastReasoning: 'required', thinkingSwitch: 'thinking' },
  },
  { name: 'Groq', baseUrl: 'https://api.groq.com/openai/v1', quirks: { thinkingSwitch: 'reasoning_effort' } },
  {
    name: 'Google Gemini',
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai',
    window: 128_000,
    quirks: { plainSchemas: true, signedCalls: true, thinkingSwitch: 'reasoning_effort' },
  },
  {
    name: 'Mistral',
    baseUrl: 'https://api.mistral.ai/v1',
    window: 32_000,
    quirks: { strictTurns: true, noStreamOptions: true, thinkingSwitch: 'reasoning_effort', effort: 'high' },
  },
];

export function hostedService(baseUrl: string): HostedService | undefined {
  const { hostname } = new URL(baseUrl);
  return HOSTED_SERVICES.find((service) => new URL(service.baseUrl).hostname === hostname);
}

/** The API that an address alone tells. Services that speak Anthropic's beside their own put it below /anthropic. */
export function apiAt(baseUrl: string): ApiName | undefined {
  const { hostname, pathname } = new URL(baseUrl);
  const path = pathname.replace(/\/+$/, '');
  if (hostname === 'api.anthropic.com' || /\/(anthropic(\/v1)?|v1\/messages)$/.test(path)) return 'anthropic';
  if (path.endsWith('/api/chat')) return 'ollama';
  return hostedService(baseUrl) && 'openai';
}
