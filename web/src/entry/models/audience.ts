export const STAYS_HERE = 'Nobody else sees your requests.';

export function isLoopback(address: string): boolean {
  return /^((.+\.)?localhost|127(\.\d+){3}|\[::1\]|0\.0\.0\.0)$/.test(new URL(address).hostname);
}

/** Who sees the requests that go to an address, which may be half typed. */
export function audienceOf(address: string, service?: string): string {
  const host = URL.canParse(address) && new URL(address).host;
  if (!host) return 'Whoever runs that server sees your requests.';
  if (isLoopback(address)) return 'Your requests go to this local server.';
  return `${service ?? `Whoever runs ${host}`} sees your requests, with any files and tool results in them.`;
}
