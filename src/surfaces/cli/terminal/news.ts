import { clearScreenDown, cursorTo, type Interface, moveCursor } from 'node:readline';
import { oneLine } from '../../../core/text.ts';
import { paint } from './screen.ts';

const NEWS_MS = 300;

/** Asked while the user is at the prompt. It calls `clear` before it writes anything, and gives a status line, or ''. */
export type News = (clear: () => void) => Promise<string>;

/** Keeps the status line above the prompt, and the prompt whole under what is written. Returns the function that stops. */
export function showNews(editor: Interface, prompt: string, news: News, canRedraw: boolean): () => void {
  const { stderr: output } = process;
  let [stopped, present] = [false, prompt];
  async function look(): Promise<void> {
    let cleared = false;
    const status = await news(() => {
      if (stopped) return;
      cleared = true;
      if (!canRedraw) return void output.write('\n');
      moveCursor(output, 0, -editor.getCursorPos().rows);
      cursorTo(output, 0);
      clearScreenDown(output);
    });
    if (stopped) return;
    // Readline goes up over the rows that it last drew before it draws again.
    if (cleared && canRedraw) output.write('\n'.repeat(editor.getCursorPos().rows));
    const next =
      status && canRedraw ? `${paint('dim', oneLine(status, (output.columns || 80) - 2))}\n${prompt}` : prompt;
    // A message's later lines have a prompt of their own.
    const changed = next !== editor.getPrompt() && [prompt, present].includes(editor.getPrompt());
    if (changed) editor.setPrompt(next);
    present = next;
    if (changed || cleared) editor.prompt(true);
  }
  // A look that fails is made again.
  const timer = setInterval(() => look().catch(() => undefined), NEWS_MS);
  return () => {
    stopped = true;
    clearInterval(timer);
  };
}
