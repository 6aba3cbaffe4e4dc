import { isIP } from 'node:net';
import { Readable } from 'node:stream';
import type SMTPConnection from 'nodemailer/lib/smtp-connection';
import { codeOf, messageOf, QuiverError } from '../../../core/errors.ts';
import { oneLine } from '../../../core/text.ts';
import { checkedHost, credentialsOf, type Reach } from '../../accounts/access.ts';
import type { Account } from '../../accounts/account.ts';

const CONNECT_MS = 15_000;
const SILENCE_MS = 120_000;

/** The server was given the mail and never said whether it took it. */
export class OutcomeUnknown extends QuiverError {}

export interface Outgoing {
  from: string;
  to: string[];
  raw: Buffer;
}

export interface Smtp {
  /**
   * Gives the recipients that the server refused, with its reasons; the others get the mail. Any failure but
   * `OutcomeUnknown` means that nobody does.
   */
  send(mail: Outgoing): Promise<{ address: string; why: string }[]>;
}

const wordsOf = (error: unknown): string => oneLine(messageOf(error), 300);

function explain(error: unknown, where: string): QuiverError {
  const advice =
    codeOf(error) === 'EAUTH'
      ? 'refused the sign-in. Check the password; many providers want an app password'
      : 'could not be reached safely. Check its host, port and security';
  return new QuiverError(`The SMTP server ${where} ${advice}. (${wordsOf(error)})`, { cause: error });
}

/** A connection reports a failure to a step's callback, as an event, or by just ending. */
function step<Result>(
  connection: SMTPConnection,
  start: (done: (error: Error | null | undefined, result?: Result) => void) => void,
): Promise<Result | undefined> {
  return new Promise((resolve, reject) => {
    connection.on('error', reject).once('end', () => setImmediate(reject, new Error('The connection was closed')));
    start((error, result) => (error ? reject(error) : resolve(result)));
  });
}

async function send(connection: SMTPConnection, { from, to, raw }: Outgoing): ReturnType<Smtp['send']> {
  let wasHandedOver = false;
  // It is read only once the server has asked for the mail.
  const message = new Readable({
    read() {
      wasHandedOver = true;
      this.push(raw);
      this.push(null);
    },
  });
  try {
    const info = await step<SMTPConnection.SentMessageInfo>(connection, (done) =>
      connection.send({ from, to: [...to], size: raw.length }, message, done),
    );
    return (info?.rejected ?? []).map((address, index) => ({ address, why: wordsOf(info?.rejectedErrors?.[index]) }));
  } catch (error) {
    const wasRefused = codeOf(error) === 'EMESSAGE';
    if (wasHandedOver && !wasRefused) throw new OutcomeUnknown(wordsOf(error));
    throw new QuiverError(`Nothing was sent: the SMTP server did not take the mail. (${wordsOf(error)})`);
  }
}

/** Lends `work` a connection that is signed in. `signal` cuts it. */
export async function withSmtp<Result>(
  account: Account,
  reach: Reach & { signal?: AbortSignal },
  work: (smtp: Smtp) => Promise<Result>,
): Promise<Result> {
  const server = account.state.mail?.smtp;
  if (!server) throw new QuiverError(`The account "${account.state.name}" has no mail.`);
  const [{ default: Connection }, { default: XOAuth2 }] = await Promise.all([
    import('nodemailer/lib/smtp-connection'),
    import('nodemailer/lib/xoauth2'),
  ]);
  const credentials = await credentialsOf(account, reach);
  const connection = new Connection({
    host: await checkedHost(account, server, reach),
    port: server.port,
    servername: isIP(server.host) ? undefined : server.host,
    secure: server.security === 'tls',
    requireTLS: server.security === 'starttls',
    ignoreTLS: server.security === 'none',
    tls: { rejectUnauthorized: true },
    connectionTimeout: CONNECT_MS,
    greetingTimeout: CONNECT_MS,
    socketTimeout: SILENCE_MS,
  });
  const cut = (): void => connection.close();
  reach.signal?.throwIfAborted();
  reach.signal?.addEventListener('abort', cut);
  try {
    try {
      await step(connection, (done) => connection.connect(done));
      const auth = 'pass' in credentials ? credentials : { user: credentials.user, oauth2: new XOAuth2(credentials) };
      if (connection.allowsAuth) await step(connection, (done) => connection.login(auth, done));
    } catch (error) {
      throw explain(error, `${server.host}:${server.port}`);
    }
    return await work({ send: (mail) => send(connection, mail) });
  } finally {
    reach.signal?.removeEventListener('abort', cut);
    connection.close();
  }
}

/** Connects and signs in, and sends nothing. Throws a `QuiverError` that says what to check. */
export const trySmtp = (account: Account, reach: Reach & { signal?: AbortSignal }): Promise<void> =>
  withSmtp(account, reach, async () => undefined);
