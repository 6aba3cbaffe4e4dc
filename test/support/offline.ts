/** Tests that call every tool would otherwise reach the tools' default services. No name but localhost resolves. */
import dns from 'node:dns';
import { syncBuiltinESMExports } from 'node:module';
import { isIP } from 'node:net';

const isLocal = (host) => host === 'localhost' || isIP(host) !== 0;
const notFound = (hostname) =>
  Object.assign(new Error(`getaddrinfo ENOTFOUND ${hostname}`), { code: 'ENOTFOUND', hostname });
const [withCallback, withPromise] = [dns.lookup, dns.promises.lookup];

dns.lookup = (host, ...rest) =>
  isLocal(host) ? withCallback(host, ...rest) : process.nextTick(rest.at(-1), notFound(host));
dns.promises.lookup = (host, options) => (isLocal(host) ? withPromise(host, options) : Promise.reject(notFound(host)));
syncBuiltinESMExports();
