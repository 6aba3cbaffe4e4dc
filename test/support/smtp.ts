import { buffer } from 'node:stream/consumers';
import PostalMime from 'postal-mime';
import { SMTPServer } from 'smtp-server';
import { onTestFinished } from 'vitest';

/**
 * An SMTP server on loopback until the test ends. It takes any user with `password`, or with `token` by XOAUTH2.
 * `received` holds `{from, to, raw, mail, user, secure}`, where `mail` is parsed, and `deliver` is given each of them,
 * such as to put it into Dovecot. With `tls` (`{key, cert}`) it offers STARTTLS, or with `secure` speaks TLS at once.
 * A test may change `refuse` (addresses) and `afterData` ('accept', 'reject', 'hang' or 'drop') as it goes.
 */
export async function startSmtp({
  password = 'mail password',
  token = undefined,
  tls = undefined,
  secure = false,
  deliver = undefined,
} = {}) {
  const smtp = { port: 0, received: [], logins: [], refuse: [], afterData: 'accept' };
  const refusal = (message, responseCode) => Object.assign(new Error(message), { responseCode });
  const server = new SMTPServer({
    ...tls,
    secure,
    disabledCommands: tls ? [] : ['STARTTLS'],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    authMethods: ['PLAIN', 'LOGIN', 'XOAUTH2'],
    closeTimeout: 1,
    onAuth(auth, session, done) {
      smtp.logins.push({ user: auth.username, method: auth.method, secure: session.secure });
      const isRight = auth.method === 'XOAUTH2' ? auth.accessToken === token : auth.password === password;
      done(isRight ? null : refusal('Wrong password', 535), { user: auth.username });
    },
    onRcptTo: ({ address }, _, done) => done(smtp.refuse.includes(address) ? refusal('No such user', 550) : null),
    async onData(stream, { envelope, user, secure }, done) {
      const raw = (await buffer(stream)).toString();
      if (smtp.afterData === 'reject') return done(refusal('That looks like spam', 554));
      const to = envelope.rcptTo.map(({ address }) => address);
      const message = { from: envelope.mailFrom.address, to, raw, mail: await PostalMime.parse(raw), user, secure };
      await deliver?.(message);
      smtp.received.push(message);
      if (smtp.afterData === 'accept') done();
      if (smtp.afterData === 'drop') for (const connection of server.connections) connection.close();
    },
  });
  server.on('error', () => undefined);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  smtp.port = server.server.address().port;
  onTestFinished(() => new Promise((resolve) => server.close(resolve)));
  return smtp;
}
