import { createHash } from 'node:crypto';
import * as z from 'zod';
import { defineTool } from '../../core/tool.ts';
import { streamPinned } from '../../host/pinned.ts';
import { FILE_MARKS, readsPath } from '../files/access.ts';
import { locateFile } from '../files/locate.ts';

const spelledPlainly = (name: unknown): unknown =>
  typeof name === 'string' ? name.toLowerCase().replace('-', '') : name;

export const checksum = defineTool({
  name: 'checksum',
  description: 'Hash a file (SHA-256 by default).',
  input: z.object({
    path: z.string(),
    algorithm: z.preprocess(spelledPlainly, z.enum(['sha256', 'sha1', 'md5'])).optional(),
  }),
  marks: FILE_MARKS,
  effects: readsPath,
  async run({ path, algorithm = 'sha256' }, context) {
    const file = await locateFile(path, context);
    const hash = createHash(algorithm);
    for await (const chunk of streamPinned(file.path, context.signal)) hash.update(chunk);
    const digest = hash.digest('hex');
    return { text: `${algorithm} of ${file.name}: ${digest}`, data: { path: file.name, algorithm, digest } };
  },
});
