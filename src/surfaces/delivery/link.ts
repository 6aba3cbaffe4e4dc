import type { Notice } from '../../core/delivery.ts';
import type { Services } from '../server/services.ts';

const PAGES: Record<string, string> = { note: 'notes', event: 'calendar', task: 'tasks' };

/** Where in the app a notice leads, if the app has an address that works elsewhere. */
export function linkOf(services: Services, { sessionId, item }: Notice): string | undefined {
  const base = services.config().public_url;
  const page = item && PAGES[item.kind];
  const path = sessionId ? `chat/${sessionId}` : page ? `${page}?${new URLSearchParams({ id: item.id })}` : '';
  return base && `${new URL(base).origin}/#/${path}`;
}
