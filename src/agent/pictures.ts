import type { Picture, StoredPicture } from '../core/picture.ts';
import type { CallScope } from './scope.ts';

export async function storePicture({ bytes, ...rest }: Picture, { blobs, log }: CallScope): Promise<StoredPicture> {
  return { ...rest, id: await blobs.put(log.id, bytes) };
}
