import * as z from 'zod';
import { MAX_BODY_CHARS, MAX_SUBJECT_CHARS } from './limits.ts';

export const Subject = z
  .string()
  .max(MAX_SUBJECT_CHARS)
  .refine((text) => !/[\r\n]/.test(text.trim()), { error: 'must be one line' });
export const Body = z.string().max(MAX_BODY_CHARS);
