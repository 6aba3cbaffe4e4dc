import { messageOf } from '../../../core/errors.ts';

export function unreadablePdf(error: unknown): never {
  if (/password/i.test(messageOf(error))) throw new Error('It is locked with a password. Ask for a copy without one.');
  throw new Error(`It is damaged, or is not a PDF (${messageOf(error).replace(/\.$/, '')}).`);
}
