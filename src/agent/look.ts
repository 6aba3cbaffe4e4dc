import type { Picture } from '../core/picture.ts';
import type { CallScope } from './scope.ts';

export async function look(_pictures: Picture[], _question: string, _scope: CallScope): Promise<string> {
  throw new Error('unwritten');
}
