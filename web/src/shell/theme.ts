import { createStore } from '../ui/store.ts';

export type Theme = 'light' | 'dark' | 'system';

const root = document.documentElement;

/** static/theme.js has already read the saved choice. */
export const theme = createStore<Theme>(
  root.dataset.theme === 'light' || root.dataset.theme === 'dark' ? root.dataset.theme : 'system',
);

function paintBrowserBar(): void {
  const [light, dark] = document.querySelectorAll<HTMLMetaElement>('meta[name=theme-color]');
  for (const [scheme, meta] of Object.entries({ light, dark })) {
    const forced = theme.get() === scheme ? 'all' : 'not all';
    meta?.setAttribute('media', theme.get() === 'system' ? `(prefers-color-scheme: ${scheme})` : forced);
  }
}

paintBrowserBar();
theme.subscribe(() => {
  root.dataset.theme = theme.get();
  paintBrowserBar();
  localStorage.setItem('quiver.theme', theme.get());
});
