/** A chat's messages, dealt with in order. None of them waits for a run. */
import { setTimeout as sleep } from 'node:timers/promises';
import { changeChat, chatOf } from './chats.ts';
import { COMMANDS } from './commands.ts';
import { type Desk, explain } from './desk.ts';
import { commandOf, type Incoming } from './incoming.ts';
import { takeMessage } from './message.ts';

/** The parts of an album come as messages of their own. */
const ALBUM_MS = 1000;

/** Deals with the first that waits. False where none does. */
export async function takeNext(earlier: Desk): Promise<boolean> {
  const { services, line } = earlier;
  const { store } = services;
  // Their rights may have changed since the last message.
  const user = await store.users.find({ id: earlier.user.id });
  if (!user) return false;
  const desk = { ...earlier, user };
  if ((await chatOf(store, user.id, line.bot))?.waiting[0]?.album)
    await sleep(ALBUM_MS, undefined, { signal: line.signal });
  const chat = await chatOf(store, user.id, line.bot);
  const [first, ...later] = chat?.waiting ?? [];
  if (!chat || !first || line.signal.aborted) return false;
  const others = later.filter(({ album }) => album && album === first.album);
  const isTaken = ({ update }: Incoming): boolean => [first, ...others].some((part) => part.update === update);
  const settle = (): Promise<boolean> =>
    changeChat(store, user.id, ({ waiting }) => ({ waiting: waiting.filter((it) => !isTaken(it)) }));
  const { name = '', rest = '' } = commandOf(first) ?? {};
  const command = COMMANDS.get(name);
  try {
    if (name === 'plan' && (rest || first.file)) {
      await takeMessage(desk, { ...chat, planning: true }, [{ ...first, text: rest }, ...others], settle);
    } else if (command) {
      // Settled first, since a second /undo would undo another run.
      await settle();
      await command(desk, chat, rest);
    } else {
      await takeMessage(desk, chat, [first, ...others], settle);
    }
  } catch (error) {
    if (line.signal.aborted) return false;
    await explain(desk, error);
  }
  await settle();
  return true;
}
