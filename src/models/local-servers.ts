import { listModels } from './remote/list.ts';
import type { Service } from './services.ts';

const USUAL_LOCAL_SERVERS: Service[] = [
  { name: 'Ollama', baseUrl: 'http://127.0.0.1:11434/v1' },
  { name: 'LM Studio', baseUrl: 'http://127.0.0.1:1234/v1' },
  { name: 'llama.cpp', baseUrl: 'http://127.0.0.1:8080/v1' },
];

const PROBE_TIMEOUT_MS = 1500;

/** Where to look for a running server: the usual ports, or else the addresses in `QUIVER_LOCAL_SERVERS`. */
export function localCandidates(env: NodeJS.ProcessEnv): Service[] {
  const listed = env.QUIVER_LOCAL_SERVERS?.split(/[\s,]+/).filter((address) => URL.canParse(address));
  return listed?.map((baseUrl) => ({ name: new URL(baseUrl).host, baseUrl })) ?? USUAL_LOCAL_SERVERS;
}

/** The candidates that answer, with the models that they serve. */
export async function findLocalServers(): Promise<(Service & { models: string[] })[]> {
  const probes = localCandidates(process.env).map(async (service) => {
    const endpoint = { baseUrl: service.baseUrl, apiKey: undefined };
    return { ...service, models: await listModels(endpoint, { timeoutMs: PROBE_TIMEOUT_MS }) };
  });
  return (await Promise.allSettled(probes)).flatMap((probe) => (probe.status === 'fulfilled' ? [probe.value] : []));
}
