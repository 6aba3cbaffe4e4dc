/** Where an account's credentials may go. */
import { QuiverError } from '../../core/errors.ts';
import type { Outside } from '../../core/outside.ts';
import { oneLine } from '../../core/text.ts';
import { NetworkError } from '../../host/http.ts';
import { addressesOf, checkedAddresses, nameOf, type Place, placeOf, rangeOf } from '../../host/outbound/address.ts';
import type { OutboundRequest, OutboundResponse } from '../../host/outbound/index.ts';

export interface Standing {
  trusted: boolean;
  allowHosts: readonly string[];
}

/** An admin who is made a member loses the trust in what they entered. */
export const standingOf = (trusted: boolean, { isAdmin, allowHosts }: Outside): Standing => ({
  trusted: trusted && isAdmin,
  allowHosts,
});

/** A failure of the network gives only its bare cause. */
const naming =
  (place: Place) =>
  (cause: unknown): never => {
    if (!(cause instanceof NetworkError)) throw cause;
    throw new QuiverError(`${nameOf(place)} could not be reached (${oneLine(cause.message, 200)}).`, { cause });
  };

/** A checked address of `place`. Credentials go unencrypted only to this machine or, for an admin, a private network. */
export async function addressFor(place: Place, encrypted: boolean, { trusted, allowHosts }: Standing): Promise<string> {
  const addresses = await (trusted ? addressesOf(place.host) : checkedAddresses(place, allowHosts)).catch(
    naming(place),
  );
  const ranges = await Promise.all(addresses.map(({ address }) => rangeOf(address)));
  if (!encrypted && !ranges.every((range) => range === 'loopback' || (trusted && range === 'private'))) {
    throw new QuiverError(`The password would travel unencrypted to ${nameOf(place)}. Use TLS, STARTTLS or https.`);
  }
  // Only one can be handed on, and many machines have no route for IPv6.
  return (addresses.find(({ family }) => family === 4) ?? addresses[0])?.address ?? place.host;
}

/** One request that carries credentials. A redirect is handed back. */
export async function requestAs(standing: Standing, url: URL, request: OutboundRequest): Promise<OutboundResponse> {
  const place = placeOf(url);
  if (url.protocol === 'http:') await addressFor(place, false, standing);
  const allowHosts = standing.trusted ? [nameOf(place)] : standing.allowHosts;
  const { outbound } = await import('../../host/outbound/index.ts');
  return outbound(url, { ...request, allowHosts, redirect: 'manual' }).catch(naming(place));
}

/** The same origin or, over https, the same registered domain: iCloud keeps each user on a host of its own. */
export async function isSameSite(entered: URL, url: URL): Promise<boolean> {
  if (entered.origin === url.origin) return true;
  if (url.protocol !== 'https:') return false;
  if (entered.hostname === url.hostname) return true;
  const { getDomain } = await import('tldts');
  const [ours, theirs] = [entered, url].map(({ hostname }) => getDomain(hostname, { allowPrivateDomains: true }));
  return Boolean(ours) && ours === theirs;
}
