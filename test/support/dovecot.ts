import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { ImapFlow } from 'imapflow';
import PostalMime from 'postal-mime';

export const FOLDERS = {
  english: { sent: 'Sent', drafts: 'Drafts', trash: 'Trash', archive: 'Archive', junk: 'Junk' },
  french: {
    sent: 'Éléments envoyés',
    drafts: 'Brouillons',
    trash: 'Éléments supprimés',
    archive: 'Archives',
    junk: 'Courrier indésirable',
  },
  /** Names that only a flag or a setting can explain. */
  odd: { sent: 'Fort', drafts: 'Halbfertig', trash: 'Weg damit', archive: 'Keller', junk: 'Unfug' },
  none: {},
};

const ME = 'me@example.org';
const PATH = `${process.env.PATH}:/usr/sbin:/usr/local/sbin`;
let serial = 0;

/** A message's source. `attachments` are `{filename, content, type?, cid?}`; `headers` are added as they are. */
export function eml({
  from = 'Ana Lima <ana@example.com>',
  to = ME,
  subject = 'Hello',
  text = 'Hello.',
  html,
  date = new Date(),
  messageId = `<${++serial}.${process.pid}@example.com>`,
  headers = {},
  attachments = [],
} = {}) {
  const part = (type, content, more = '') =>
    `Content-Type: ${type}\r\n${more}Content-Transfer-Encoding: base64\r\n\r\n${Buffer.from(content).toString('base64').replace(/.{76}/g, '$&\r\n')}\r\n`;
  const body = html ? part('text/html; charset=utf-8', html) : part('text/plain; charset=utf-8', text);
  const files = attachments.map(({ filename, content, type = 'application/octet-stream', cid }) =>
    part(
      type,
      content,
      `Content-Disposition: ${cid ? 'inline' : 'attachment'}; filename*=utf-8''${encodeURIComponent(filename)}\r\n${cid ? `Content-ID: <${cid}>\r\n` : ''}`,
    ),
  );
  const all = {
    From: from,
    To: to,
    Subject: /^[ -~]*$/.test(subject) ? subject : `=?utf-8?B?${Buffer.from(subject).toString('base64')}?=`,
    Date: new Date(date).toUTCString(),
    'Message-ID': messageId,
    'MIME-Version': '1.0',
    ...headers,
  };
  const top = Object.entries(all).map(([name, value]) => (value ? `${name}: ${value}\r\n` : ''));
  const mixed = `Content-Type: multipart/mixed; boundary=part\r\n\r\n${[body, ...files].map((it) => `--part\r\n${it}`).join('')}--part--\r\n`;
  return top.join('') + (files.length > 0 ? mixed : body);
}

async function freePorts() {
  const servers = [0, 1].map(() => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

function greets(port) {
  return new Promise((resolve) => {
    const socket = connect(port, '127.0.0.1');
    socket.once('data', () => resolve(true)).on('error', () => resolve(false));
    socket.once('close', () => resolve(false)).once('data', () => socket.destroy());
  });
}

/** For a test, with its context: skips it where Dovecot is missing, and ends the server with it. */
export async function startDovecot(context, options = {}) {
  const { needsProgram } = await import('./programs.ts');
  needsProgram(context, process.env.PATH.includes('sbin') ? 'dovecot' : 'doveconf', 'Install dovecot-imapd.');
  if (options.tls) needsProgram(context, 'openssl', 'Install it with `apt-get install openssl`.');
  const server = await runDovecot(options);
  context.onTestFinished(() => server.close());
  return server;
}

/**
 * A real Dovecot on loopback. Any login works with `password`, and has a mailbox of its own. `folders` is a key of
 * `FOLDERS`, and `specialUse` whether they are flagged. With `tls`, `port` offers STARTTLS and `tlsPort` TLS, under a
 * self-signed `certificate` (a path, for NODE_EXTRA_CA_CERTS) for `certifiedAs`. `settings` are added to its config.
 */
export async function runDovecot({
  folders: language = 'english',
  specialUse = true,
  tls = false,
  certifiedAs = 'DNS:localhost,IP:127.0.0.1',
  password = 'mail password',
  settings = '',
} = {}) {
  const root = mkdtempSync(join(tmpdir(), 'dovecot-'));
  const folders = FOLDERS[language];
  const isRoot = process.getuid() === 0;
  const user = isRoot ? 'nobody' : userInfo().username;
  const [uid, gid, group] = ['-u', '-g', '-gn'].map((flag) => `${execFileSync('id', [flag, user])}`.trim());
  chmodSync(root, 0o755);
  mkdirSync(join(root, 'mail'));
  chownSync(join(root, 'mail'), +uid, +gid);
  const certificate = join(root, 'cert.pem');
  if (tls) {
    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=test -keyout key.pem -out cert.pem -addext subjectAltName=${certifiedAs}`;
    execFileSync('openssl', request.split(' '), { cwd: root, stdio: 'ignore' });
  }
  const [port, tlsPort] = await freePorts();
  const flagOf = (role) => (specialUse ? `special_use = \\${role[0].toUpperCase()}${role.slice(1)}` : '');
  const boxes = Object.entries(folders).map(
    ([role, name]) => `mailbox "${name}" {\nauto = subscribe\n${flagOf(role)}\n}`,
  );
  const config = `
base_dir = ${root}/run
state_dir = ${root}/state
log_path = ${root}/log
listen = 127.0.0.1
protocols = imap
${tls ? `ssl = yes\nssl_cert = <${certificate}\nssl_key = <${root}/key.pem` : 'ssl = no'}
disable_plaintext_auth = no
auth_failure_delay = 0
first_valid_uid = 1
first_valid_gid = 0
mail_fsync = never
mail_max_userip_connections = 100
mail_location = maildir:~/Maildir
${isRoot ? '' : `default_login_user = ${user}\ndefault_internal_user = ${user}\ndefault_internal_group = ${group}`}
passdb {\ndriver = passwd-file\nargs = username_format=any ${root}/passwd\n}
userdb {\ndriver = static\nargs = uid=${uid} gid=${gid} home=${root}/mail/%u allow_all_users=yes\n}
service anvil {\nchroot =\nunix_listener anvil-auth-penalty {\nmode = 0\n}\n}
service imap-login {
chroot =
inet_listener imap {\nport = ${port}\n}
inet_listener imaps {\nport = ${tls ? tlsPort : 0}\n}
}
namespace inbox {\ninbox = yes\n${boxes.join('\n')}\n}
${settings}
`;
  writeFileSync(join(root, 'passwd'), `any:{PLAIN}${password}::::::\n`, { mode: 0o644 });
  writeFileSync(join(root, 'dovecot.conf'), config);

  let child: ReturnType<typeof spawn>;
  const isRunning = () => child.exitCode === null && child.signalCode === null;
  const log = () => readFileSync(join(root, 'log'), { encoding: 'utf8', flag: 'a+' });
  async function start() {
    const options = { env: { PATH }, detached: true, stdio: ['ignore', 'ignore', 'inherit'] };
    child = spawn('dovecot', ['-F', '-c', join(root, 'dovecot.conf')], options);
    while (!(await greets(port))) {
      if (!isRunning()) throw new Error(`Dovecot did not start. ${log()}`);
      await pause(20);
    }
  }
  /** Ends its whole process group, and so every connection. */
  async function stop() {
    if (!isRunning()) return;
    process.kill(-child.pid, 'SIGKILL');
    await once(child, 'exit');
    while (await greets(port)) await pause(20);
    rmSync(join(root, 'run', 'master.pid'), { force: true });
  }
  await start();

  /** Runs `work` with a client of its own, as another mail program would. */
  async function imap(work, login = ME) {
    const auth = { user: login, pass: password };
    const client = new ImapFlow({ host: '127.0.0.1', port, secure: false, doSTARTTLS: false, auth, logger: false });
    await client.on('error', () => undefined).connect();
    try {
      return await work(client);
    } finally {
      client.close();
    }
  }
  const pathOf = (folder) => folders[folder] ?? folder;

  return {
    port,
    tlsPort,
    certificate,
    folders,
    root,
    log,
    imap,
    start,
    stop,
    restart: () => stop().then(start),
    close: () => stop().then(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 })),
    /** Stores one message or several, each a source or the options of `eml` and `flags`. `folder` is a role or a path. */
    put: (messages, { folder = 'INBOX', flags = [], login = ME } = {}) =>
      imap(async (client) => {
        if (folder !== 'INBOX' && !folders[folder]) await client.mailboxCreate(folder);
        const uids = [];
        for (const it of [messages].flat()) {
          const source = typeof it === 'string' || it instanceof Uint8Array ? it : eml(it);
          uids.push((await client.append(pathOf(folder), source, it.flags ?? flags, it.date && new Date(it.date))).uid);
        }
        return Array.isArray(messages) ? uids : uids[0];
      }, login),
    /** What a folder holds, oldest first: postal-mime's fields, with `uid`, `flags` and `source`. */
    messages: (folder = 'INBOX', login = ME) =>
      imap(async (client) => {
        const { exists } = await client.mailboxOpen(pathOf(folder), { readOnly: true });
        const all = exists ? await client.fetchAll('1:*', { source: true, flags: true }) : [];
        return Promise.all(
          all.map(async ({ uid, flags, source }) => ({
            ...(await PostalMime.parse(source)),
            uid,
            flags: [...flags].filter((flag) => flag !== '\\Recent'),
            source: source.toString(),
          })),
        );
      }, login),
  };
}
