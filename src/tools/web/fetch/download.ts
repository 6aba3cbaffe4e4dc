/** What every tool that takes a URL shares: its spelling, its effect and its download. */
import { STATUS_CODES } from 'node:http';
import { MIMEType } from 'node:util';
import type { Effect } from '../../../core/effect.ts';
import { QuiverError } from '../../../core/errors.ts';
import { oneLine } from '../../../core/text.ts';
import type { ToolContext } from '../../../core/tool.ts';
import { NetworkError } from '../../../host/http.ts';
import { type OutboundRequest, type OutboundResponse, outbound } from '../../../host/outbound/index.ts';

const MAX_URL_CHARS = 8192;
/** Many sites turn away an agent that does not start like a browser's. */
const HEADERS = {
  'user-agent': 'Mozilla/5.0 (compatible; Quiver)',
  accept: 'text/html,application/xhtml+xml,*/*;q=0.8',
};

export type Reach = Pick<ToolContext, 'outside' | 'signal'>;

export interface Download extends OutboundResponse {
  /** Such as `text/html`. Empty where the server named none. */
  type: string;
  charset?: string;
}

/** A URL as it was written, made whole. With no scheme it is https, but http for an IP address, localhost or a port. */
export function webAddress(written: string): string {
  const text = written.trim().replace(/^<(.*)>$/, '$1');
  if (text.length > MAX_URL_CHARS) throw new QuiverError(`The URL is longer than ${MAX_URL_CHARS} characters.`);
  const isPlain = /^(?:(?:localhost|[\d.]+|\[.*\])(?:[/?#]|$)|[^/?#]+:(?!443\b)\d+(?:[/?#]|$))/i.test(text);
  const isBare = /^(?:\/\/)?[^\s/?#:.]+\.[^\s/?#]+(?:[/?#]|$)/.test(text);
  const whole = isPlain ? `http://${text}` : isBare ? `https://${text}` : text;
  if (/^https?:/i.test(whole) && URL.canParse(whole)) return new URL(whole).href;
  throw new QuiverError(
    `"${oneLine(text, 200)}" is not a web address. Give a URL that starts with http:// or https://.`,
  );
}

/** The fragment is never sent, so a download does not depend on it. */
export const withoutFragment = (url: string): string => url.replace(/#.*/, '');

/** It looks nothing up: the call path finds out whether the address is private, once the name may leave the machine. */
export function fetchEffect(url: string): Effect {
  return { kind: 'fetch', url: withoutFragment(webAddress(url)), plain: true };
}

function mediaType(header: string | null): Pick<Download, 'type' | 'charset'> {
  try {
    const { essence, params } = new MIMEType(header?.split(',')[0] ?? '');
    return { type: essence, charset: params.get('charset') ?? undefined };
  } catch {
    return { type: '' };
  }
}

/** One request by the guarded path. Any status is an answer. */
export async function request(url: string, reach: Reach, options: OutboundRequest = {}): Promise<Download> {
  const address = webAddress(url);
  const headers = { ...HEADERS, ...Object.fromEntries(new Headers(options.headers)) };
  try {
    const { signal, outside } = reach;
    const response = await outbound(address, { ...options, headers, signal, allowHosts: outside.allowHosts });
    return { ...response, ...mediaType(response.headers.get('content-type')) };
  } catch (cause) {
    if (!(cause instanceof NetworkError)) throw cause;
    throw new QuiverError(`Could not fetch ${oneLine(address, 200)}: ${cause.message}.`, { cause });
  }
}

export const statusLine = (status: number): string => `${status} ${STATUS_CODES[status] ?? ''}`.trim();

function adviceOn({ status, headers }: Download): string {
  if (status === 403 || headers.has('cf-mitigated'))
    return 'The site may turn away programs or want a sign-in. Try private_browser, or another source.';
  if (status === 401) return 'It needs a sign-in. Try private_browser, or another source.';
  if (status === 404 || status === 410) return 'Do not guess another URL: search, or follow a link.';
  if (status === 429) return 'The site limits requests. Use another source, or try later.';
  return status >= 500 ? 'The site has a fault. Use another source, or try later.' : 'Check the URL.';
}

/** A GET that must succeed. Every failure is a `QuiverError` written for the model. */
export async function download(url: string, reach: Reach, options: OutboundRequest = {}): Promise<Download> {
  const answer = await request(url, reach, options);
  if (answer.status < 300) return answer;
  throw new QuiverError(`${oneLine(answer.url, 200)} answered ${statusLine(answer.status)}. ${adviceOn(answer)}`);
}
