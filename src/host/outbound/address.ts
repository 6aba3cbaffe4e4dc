/** Which addresses are public. Nothing here connects to one. */
import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { isIP, type LookupFunction } from 'node:net';
import { QuiverError } from '../../core/errors.ts';
import { NetworkError, networkCause, proxyFor } from '../http.ts';

/** An IPv6 address has its brackets or not. */
export interface Place {
  host: string;
  port: number;
}

export const placeOf = ({ hostname, port, protocol }: URL): Place => ({
  host: hostname,
  port: Number(port) || (protocol === 'https:' ? 443 : 80),
});

const bare = (host: string): string => host.replace(/^\[(.*)\]$/, '$1');

/** As `network.allow_hosts` spells it. */
export function nameOf({ host, port }: Place): string {
  return `${host.includes(':') ? `[${bare(host)}]` : host}:${port}`.toLowerCase();
}

/** An IPv4 address inside an IPv6 one, mapped or for NAT64, counts as itself. */
export async function rangeOf(address: string): Promise<'public' | 'loopback' | 'private'> {
  const { default: ipaddr } = await import('ipaddr.js');
  let ip = ipaddr.process(address);
  if (ip.kind() === 'ipv6' && ip.match(ipaddr.parseCIDR('64:ff9b::/96'))) {
    ip = ipaddr.fromByteArray(ip.toByteArray().slice(12));
    return ip.range() === 'unicast' ? 'public' : 'private';
  }
  if (ip.range() === 'loopback') return 'loopback';
  const assigned = ip.kind() === 'ipv4' || ip.match(ipaddr.parseCIDR('2000::/3'));
  return assigned && ip.range() === 'unicast' ? 'public' : 'private';
}

/** Every address of `host`, which may be one itself. There is at least one. */
export function addressesOf(host: string): Promise<LookupAddress[]> {
  return lookup(bare(host), { all: true }).catch((cause) => {
    throw new NetworkError(networkCause(cause), { cause });
  });
}

export async function allPublic(addresses: readonly LookupAddress[]): Promise<boolean> {
  const ranges = await Promise.all(addresses.map(({ address }) => rangeOf(address)));
  return ranges.every((range) => range === 'public');
}

/** The addresses that may be connected to. The caller must use these, since a second look-up could give others. */
export async function checkedAddresses(place: Place, allowHosts: readonly string[]): Promise<LookupAddress[]> {
  const addresses = await addressesOf(place.host);
  if (allowHosts.includes(nameOf(place)) || (await allPublic(addresses))) return addresses;
  throw new QuiverError(`${nameOf(place)} is a private address. An admin can add it to network.allow_hosts.`);
}

/** The look-up to connect to `url` with, which gives only the addresses that were checked. */
export async function checkedLookup(url: URL, allowHosts: readonly string[]): Promise<LookupFunction | undefined> {
  try {
    const addresses = await checkedAddresses(placeOf(url), allowHosts);
    return (_host, { all }, done) =>
      process.nextTick(() =>
        all ? done(null, addresses) : done(null, addresses[0]?.address ?? '', addresses[0]?.family),
      );
  } catch (error) {
    // Behind a proxy, it is often the proxy alone that can look up public names.
    if (error instanceof NetworkError && proxyFor(url) && url.hostname.includes('.')) return undefined;
    throw error;
  }
}

/** False where there is no such host, which the request itself will report. Without `lookUp`, so is any name. */
export async function isPrivateUrl(url: string, { lookUp = true } = {}): Promise<boolean> {
  const host = URL.canParse(url) ? new URL(url).hostname : '';
  if (!lookUp && !isIP(bare(host))) return host === 'localhost';
  return host !== '' && !(await allPublic(await addressesOf(host).catch(() => [])));
}
