import { isUtf8 } from 'node:buffer';

/**
 * Bytes that a user handed over, as text for the model, without a byte order mark. A stray byte in a log or a diff
 * is no reason to refuse it, but the model is told. Undefined for what is no UTF-8 text at all, such as UTF-16.
 */
export function decodeText(bytes: Uint8Array): string | undefined {
  if (bytes.includes(0)) return undefined;
  const text = new TextDecoder().decode(bytes);
  return isUtf8(bytes) ? text : `${text}\n[Bytes that are not UTF-8 are shown as \ufffd.]`;
}
