import type { Config } from '../../config/load.ts';
import { Scalars } from '../../config/schema.ts';

const DEFAULT_PORT = 7483;

/** Where the server listens. An IPv6 host is in brackets. */
export function listenAddress({ addr }: Config): { host: string; port: number } {
  const byVariable = Scalars.shape.addr.safeParse(`127.0.0.1:${process.env.PORT}`).data;
  const [, host = '127.0.0.1', port = DEFAULT_PORT] = /^(.*):(\d+)$/.exec(addr ?? byVariable ?? '') ?? [];
  return { host: host.toLowerCase(), port: Number(port) };
}

/** Where a browser finds the server. */
export function originOf(config: Config, port = listenAddress(config).port): string {
  const { host } = listenAddress(config);
  const reachable = host === '0.0.0.0' || host === '[::]' ? '127.0.0.1' : host;
  return new URL(config.public_url ?? `http://${reachable}:${port}`).origin;
}
