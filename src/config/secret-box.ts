/** Encrypts the secrets that Quiver stores, so that a copy of the config file or the database gives none away. */
import { createCipheriv, createDecipheriv, createHash, randomBytes } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { codeOf } from '../core/errors.ts';
import { secretKeyPath } from './paths.ts';

const PREFIX = 'sealed:v1:';
const [IV_BYTES, TAG_BYTES] = [12, 16];

const keyFromVariable = (): string | undefined => process.env.QUIVER_SECRET_KEY?.trim() || undefined;

function keyOf(home: string): Buffer {
  return createHash('sha256')
    .update(keyFromVariable() ?? readFileSync(secretKeyPath(home), 'utf8').trim())
    .digest();
}

/** Linked into place, so that two processes agree on one key and neither reads half of it. */
function createKey(path: string): void {
  const draft = `${path}.${process.pid}.tmp`;
  writeFileSync(draft, `${randomBytes(32).toString('base64')}\n`, { mode: 0o600, flush: true });
  try {
    linkSync(draft, path);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(draft);
  }
}

export const isSealed = (text: string): boolean => text.startsWith(PREFIX);

export function seal(home: string, secret: string): string {
  if (!keyFromVariable() && !existsSync(secretKeyPath(home))) createKey(secretKeyPath(home));
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv('aes-256-gcm', keyOf(home), iv);
  const body = Buffer.concat([cipher.update(secret), cipher.final()]);
  return PREFIX + Buffer.concat([iv, cipher.getAuthTag(), body]).toString('base64url');
}

/** Text that was never sealed comes back as it is. Undefined where the key is missing or is another. */
export function unseal(home: string, stored: string): string | undefined {
  if (!isSealed(stored)) return stored;
  const bytes = Buffer.from(stored.slice(PREFIX.length), 'base64url');
  try {
    const decipher = createDecipheriv('aes-256-gcm', keyOf(home), bytes.subarray(0, IV_BYTES), {
      authTagLength: TAG_BYTES,
    });
    decipher.setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()]).toString();
  } catch {
    return undefined;
  }
}
