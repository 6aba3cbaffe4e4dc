/** The API that YouTube's own apps use. It needs no key, and is not documented. */
import type * as z from 'zod';
import { QuiverError } from '../../../core/errors.ts';
import { nameOf, placeOf } from '../../../host/outbound/address.ts';
import type { OutboundRequest } from '../../../host/outbound/index.ts';
import { type Reach, request, statusLine } from '../fetch/download.ts';
import { YOUTUBE } from './address.ts';

export const CLIENTS = {
  web: { clientName: 'WEB', clientVersion: '2.20250925.01.00' },
  /** The captions that the web client is offered need a token that only YouTube's own scripts can make. */
  android: { clientName: 'ANDROID', clientVersion: '20.10.38' },
};

/** Every request goes to the one server, whatever address an answer names. */
export async function ask(path: string, { outside, signal }: Reach, options: OutboundRequest = {}): Promise<string> {
  const { base_url } = outside.facilities.youtube;
  const allowHosts = base_url ? [nameOf(placeOf(new URL(base_url)))] : [];
  const url = `${(base_url ?? YOUTUBE).replace(/\/$/, '')}${path}`;
  const { status, body } = await request(url, { outside: { ...outside, allowHosts }, signal }, options);
  if (status < 300) return body.toString();
  const advice = status === 429 ? 'It limits requests from this address; try later.' : 'Check the video or channel.';
  throw new QuiverError(`YouTube answered ${statusLine(status)}. ${advice}`);
}

export function parsed<Shape>(shape: z.ZodType<Shape>, json: string): Shape {
  try {
    return shape.parse(JSON.parse(json));
  } catch (cause) {
    throw new QuiverError('YouTube answered in a form that Quiver does not know. Try private_browser.', { cause });
  }
}

export async function callApi<Shape>(
  method: string,
  input: object,
  shape: z.ZodType<Shape>,
  reach: Reach,
  client = CLIENTS.web,
): Promise<Shape> {
  const body = JSON.stringify({ context: { client: { ...client, hl: 'en' } }, ...input });
  const headers = { 'content-type': 'application/json' };
  return parsed(shape, await ask(`/youtubei/v1/${method}?prettyPrint=false`, reach, { method: 'POST', headers, body }));
}
