import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

const HOME =
  '<multistatus xmlns="DAV:"><response><href>/</href><propstat><prop><calendar-home-set xmlns="urn:ietf:params:xml:ns:caldav"><href xmlns="DAV:">/</href></calendar-home-set></prop><status>HTTP/1.1 200 OK</status></propstat></response></multistatus>';

/**
 * A provider on loopback until the test ends: OAuth2 with PKCE and rotating refresh tokens, and at `url` a CalDAV home
 * without calendars, which takes any password and the latest token. `/to?URL` redirects. A test may change `lifetime`
 * (seconds), `consents` and `refreshToken` as it goes.
 */
export async function standInProvider() {
  const provider = { lifetime: 3600, consents: true, refreshToken: '', grants: [], seen: [] };
  let [asked, accessToken, serial] = [new URLSearchParams(), '', 0];

  function grant(form) {
    provider.grants.push(Object.fromEntries(form));
    const challenge = createHash('sha256')
      .update(form.get('code_verifier') ?? '')
      .digest('base64url');
    const isRight =
      form.get('grant_type') === 'refresh_token'
        ? form.get('refresh_token') === provider.refreshToken
        : form.get('code') === 'the-code' &&
          challenge === asked.get('code_challenge') &&
          form.get('redirect_uri') === asked.get('redirect_uri');
    if (!isRight) return [400, { error: 'invalid_grant' }];
    [accessToken, provider.refreshToken] = [`SECRET-access-${++serial}`, `SECRET-refresh-${serial}`];
    return [200, { access_token: accessToken, refresh_token: provider.refreshToken, expires_in: provider.lifetime }];
  }

  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const { pathname, search, searchParams } = new URL(request.url, 'http://localhost');
    const { authorization = '' } = request.headers;
    provider.seen.push({ method: request.method, pathname, authorization, body });
    if (pathname === '/to') return response.writeHead(301, { location: search.slice(1) }).end();
    if (pathname === '/authorize') {
      asked = searchParams;
      const answer = provider.consents ? 'code=the-code' : 'error=access_denied';
      return response
        .writeHead(302, { location: `${asked.get('redirect_uri')}?${answer}&state=${asked.get('state')}` })
        .end();
    }
    if (pathname === '/token') {
      const [status, json] = grant(new URLSearchParams(body));
      return response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(json));
    }
    const isKnown = authorization.startsWith('Basic ') || authorization === `Bearer ${accessToken}`;
    response.writeHead(isKnown ? 207 : 401, { 'content-type': 'application/xml' }).end(HOME);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address();
  const url = `http://127.0.0.1:${port}/`;
  const client = { clientId: 'my-client', authorizeUrl: `${url}authorize`, tokenUrl: `${url}token`, scope: 'calendar' };
  return Object.assign(provider, { url, port, client });
}
