/** Pictures between a session's log and its model. */
import type { LoggedEvent } from '../core/event.ts';
import { fitPicture } from '../core/fit-picture.ts';
import type { Message, ModelRequest } from '../core/model.ts';
import type { Picture, StoredPicture } from '../core/picture.ts';
import { cutsOf, visibleEvents } from './history.ts';
import type { CallScope } from './scope.ts';

/** About what a fitted picture costs. Models differ, from under a hundred tokens to a few thousand. */
export const PICTURE_TOKENS = 1600;

/** Under this id among a compaction's cuts, a picture has left the model's view. */
export const pictureId = ({ id }: StoredPicture): string => `picture.${id}`;

export function picturesOf(event: LoggedEvent | undefined): StoredPicture[] {
  if (event?.type === 'input') return event.attachments.flatMap(({ picture }) => picture ?? []);
  return event?.type === 'call_finished' ? (event.pictures ?? []) : [];
}

/** The pictures that a model with vision is still sent, oldest first, each with the `seq` of its event. */
export function picturesInView(events: readonly LoggedEvent[]): { id: string; seq: number }[] {
  const cuts = cutsOf(events);
  return visibleEvents(events)
    .flatMap((event) => picturesOf(event).map((picture) => ({ id: pictureId(picture), seq: event.seq })))
    .filter(({ id }) => !cuts.has(id));
}

export async function storePicture({ bytes, ...rest }: Picture, { blobs, log }: CallScope): Promise<StoredPicture> {
  return { ...rest, id: await blobs.put(log.id, bytes) };
}

/** The user is shown a tool's picture as it is, such as a screenshot of a whole page. */
export async function storeResultPicture(picture: Picture, scope: CallScope): Promise<StoredPicture> {
  const stored = await storePicture(picture, scope);
  const fitted = await fitPicture(picture.name, picture.bytes).catch(() => undefined);
  if (!fitted || (!fitted.scaled && fitted.picture.type === picture.type)) return stored;
  const { id, type } = await storePicture(fitted.picture, scope);
  return { ...stored, fitted: { id, type } };
}

/** `request` with the bytes of its pictures. */
export async function loadPictures(
  request: ModelRequest<StoredPicture>,
  { blobs, log }: CallScope,
): Promise<ModelRequest> {
  async function load(picture: StoredPicture): Promise<Picture[]> {
    const { id, type } = picture.fitted ?? picture;
    const bytes = await blobs.get(log.id, id);
    return bytes ? [{ name: picture.name, type, bytes }] : [];
  }
  const messages = request.messages.map(async (message): Promise<Message> => {
    if (message.role === 'assistant') return message;
    const { pictures, ...rest } = message;
    return pictures ? { ...rest, pictures: (await Promise.all(pictures.map(load))).flat() } : rest;
  });
  return { ...request, messages: await Promise.all(messages) };
}
