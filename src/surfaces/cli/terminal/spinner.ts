import { paint, showLive } from './screen.ts';
import { isRich } from './style.ts';

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 80;

/** Shows that Quiver is at work. `above` is asked at each frame for rows to show over the spinner. */
export class Spinner {
  #timer: NodeJS.Timeout | undefined;
  #label = '';
  #since = 0;
  #frame = 0;
  readonly #above: () => string[];

  constructor(above: () => string[] = () => []) {
    this.#above = above;
  }

  show(label: string): void {
    if (!isRich(process.stderr)) return;
    this.#label = label;
    if (this.#timer) return;
    this.#since = Date.now();
    this.#timer = setInterval(() => this.#draw(), FRAME_MS);
    this.#draw();
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    showLive([]);
  }

  #draw(): void {
    const seconds = Math.floor((Date.now() - this.#since) / 1000);
    const status = paint('dim', `${this.#label}${seconds >= 2 ? `  ${seconds} s` : ''}`);
    showLive([...this.#above(), `${paint('cyan', FRAMES.charAt(this.#frame++ % FRAMES.length))} ${status}`]);
  }
}
