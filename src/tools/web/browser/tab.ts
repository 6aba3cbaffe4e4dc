import { setTimeout as sleep } from 'node:timers/promises';
import type { Dialog, Page, Request } from 'playwright-core';
import { oneLine } from '../../../core/text.ts';
import { type Snapshot, takeSnapshot } from './snapshot.ts';

const MAX_PAGES = 5;
const MAX_NOTES = 8;
const QUIET_MS = 250;
const SETTLE_MS = 4000;
const AWAITED = ['document', 'script', 'xhr', 'fetch'];

/** One session's page, with the pop-ups that it has opened. The newest of them is the one in use. */
export class Tab {
  latest: Snapshot | undefined;
  /** What the model last saw, against which changes are told. */
  shown: Snapshot | undefined;
  /** No number is given twice in a session. */
  lastRef: number;
  /** The address by which the user let it into a private host, for one call at a time. */
  approvedUrl: string | undefined;
  /** While set, a dialog is accepted with the text that it gives. */
  answer: ((dialog: Dialog) => string | undefined) | undefined;
  /** What has been in password fields. */
  readonly passwords = new Set<string>();
  readonly notes = new Set<string>();
  readonly #first: Page;
  #pages: Page[] = [];
  readonly #loading = new Set<Request>();
  #busyAt = 0;
  #awaitsPopUp = false;

  constructor(page: Page, lastRef: number) {
    this.#first = page;
    this.lastRef = lastRef;
    this.#adopt(page);
  }

  get isOpen(): boolean {
    return this.#pages.length > 0;
  }

  get page(): Page {
    return this.#pages.at(-1) ?? this.#first;
  }

  get inPopUp(): boolean {
    return this.#pages.length > 1;
  }

  note(text: string): void {
    if (this.notes.size < MAX_NOTES) this.notes.add(text);
  }

  async look(): Promise<Snapshot> {
    // A page that moves on while it is read is read again.
    const read = (): Promise<Snapshot> => takeSnapshot(this.page, this.latest, this.passwords, () => ++this.lastRef);
    const { page } = this;
    this.latest = await read().catch(async (error: unknown) => {
      if (!this.isOpen || !(page.isClosed() || /context was destroyed|detached/.test(String(error)))) throw error;
      await this.settling(async () => undefined);
      return read();
    });
    return this.latest;
  }

  /** Does `action`, then waits a little for the requests that it sets off. */
  async settling(action: () => Promise<unknown>): Promise<void> {
    this.#loading.clear();
    this.#awaitsPopUp = false;
    await action();
    const start = performance.now();
    this.#busyAt = start;
    while (
      this.isOpen &&
      (this.#loading.size > 0 || this.#awaitsPopUp || performance.now() - this.#busyAt < QUIET_MS)
    ) {
      if (performance.now() - start > SETTLE_MS) return this.note('The page is still loading. Use wait for more.');
      await sleep(25);
    }
  }

  async closePopUps(): Promise<void> {
    await Promise.allSettled(this.#pages.slice(1).map((page) => page.close()));
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#pages.splice(0).map((page) => page.close()));
  }

  #adopt(page: Page): void {
    this.#pages.push(page);
    page.setDefaultTimeout(5000);
    page.setDefaultNavigationTimeout(30_000);
    const ended = (request: Request): void => {
      if (this.#loading.delete(request)) this.#busyAt = performance.now();
    };
    page.on('request', (request) => AWAITED.includes(request.resourceType()) && this.#loading.add(request));
    page.on('requestfinished', ended).on('requestfailed', ended);
    page.on('response', (response) => {
      if (response.status() >= 400 && response.request().isNavigationRequest() && response.frame() === page.mainFrame())
        this.note(`The server answered ${response.status()}.`);
    });
    page.on('close', () => {
      this.#pages = this.#pages.filter((it) => it !== page);
    });
    this.#hearOfPopUps(page).catch(() => undefined);
    page.on('crash', () => void page.close().catch(() => undefined));
    page.on('dialog', (dialog) => void this.#onDialog(dialog).catch(() => undefined));
    page.on('filechooser', () => this.note('The page asked for a file. The browser cannot upload files.'));
    page.on('download', (download) =>
      this.note(`A download was refused: ${oneLine(download.url(), 300)}. Read it with web_fetch or pdf_extract.`),
    );
    page.on('popup', (popUp) => {
      this.#awaitsPopUp = false;
      if (!this.isOpen || this.#pages.length >= MAX_PAGES) return void popUp.close().catch(() => undefined);
      this.#busyAt = performance.now();
      this.#adopt(popUp);
      this.note('A new window opened. back returns from it.');
    });
  }

  /** Playwright tells of a pop-up only once its server has answered. */
  async #hearOfPopUps(page: Page): Promise<void> {
    const debug = await page.context().newCDPSession(page);
    debug.on('Page.windowOpen', () => {
      this.#awaitsPopUp = true;
    });
    await debug.send('Page.enable');
  }

  #onDialog(dialog: Dialog): Promise<void> {
    if (dialog.type() === 'beforeunload') return dialog.accept();
    const said = `The page's dialog said "${oneLine(dialog.message(), 300)}"`;
    const answer = dialog.type() === 'alert' ? '' : this.answer?.(dialog);
    if (answer !== undefined) {
      this.note(`${said} and was accepted.`);
      return dialog.accept(answer);
    }
    const value = dialog.type() === 'prompt' ? 'your answer as value' : 'value "accept"';
    this.note(`${said} and was cancelled. To accept it, click again with ${value}.`);
    return dialog.dismiss();
  }
}
