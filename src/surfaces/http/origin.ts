import { isIP } from 'node:net';
import { isLoopback } from '../../host/http.ts';
import { HttpError } from './failure.ts';

export interface Site {
  /** The host that the server listens on. */
  host: string;
  /** Where a reverse proxy offers it. */
  publicUrl: URL | undefined;
}

const parse = (address: string): URL | undefined => (URL.canParse(address) ? new URL(address) : undefined);

/** A page that rebinds its own name to this machine sends that name, never an address. */
function isOwnHost(url: URL, { host, publicUrl }: Site): boolean {
  if (isLoopback(url) || url.hostname === host || url.hostname === publicUrl?.hostname) return true;
  const listening = parse(`http://${host}`);
  return !(listening && isLoopback(listening)) && isIP(url.hostname.replace(/^\[|\]$/g, '')) !== 0;
}

/** Refuses a request that is addressed to another name, or that a page of another origin made. */
export function checkSource({ host = '', origin }: { host?: string; origin?: string }, site: Site): void {
  const url = /^[\w.:[\]-]+$/.test(host) ? parse(`http://${host}`) : undefined;
  if (!url || !isOwnHost(url, site)) {
    throw new HttpError(403, 'Quiver does not answer to this host name. To use it, set public_url to its address.');
  }
  const viaProxy = url.hostname === site.publicUrl?.hostname && site.publicUrl.protocol === 'https:';
  if (origin === undefined || origin === site.publicUrl?.origin || (origin === url.origin && !viaProxy)) return;
  throw new HttpError(403, 'Quiver takes no requests from other sites. Behind a proxy, set public_url to its address.');
}
