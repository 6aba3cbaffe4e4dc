import * as z from 'zod';
import { count } from '../../core/text.ts';

/** Unlike `z.string().max()`, this keeps the limit out of the schema, where it would cost tokens in every request. */
export function boundedString(maxLength: number): z.ZodString {
  return z.string().refine((text) => text.length <= maxLength, `At most ${count(maxLength)} characters`);
}
