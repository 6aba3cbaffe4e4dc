import type { Facilities, SearchService } from '../core/facilities.ts';
import type { Layer } from './layers.ts';
import { sameServer } from './model-choice.ts';
import { saveSettings } from './save.ts';
import type { WebSearch } from './schema.ts';

/** An address alone means SearXNG. Another provider inherits nothing, and another server no key. */
function overlaySearch(below: WebSearch, above: WebSearch): WebSearch {
  const provider = above.provider ?? below.provider ?? (above.base_url ? 'searxng' : undefined);
  const kept = below.provider && below.provider !== provider ? {} : below;
  const moved = above.base_url && !(kept.base_url && sameServer(kept.base_url, above.base_url));
  return {
    provider,
    base_url: above.base_url ?? kept.base_url,
    api_key: above.api_key ?? (moved ? undefined : kept.api_key),
  };
}

export function searchSettingsOf(layers: Layer[]): WebSearch {
  return layers.map(({ services }) => services?.web_search ?? {}).reduce(overlaySearch, {});
}

export function facilitiesOf(layers: Layer[]): Facilities {
  const { provider, ...service } = searchSettingsOf(layers);
  return {
    search: provider && provider !== 'none' ? { provider, ...service } : undefined,
    transcription: layers.findLast(({ services }) => services?.transcription)?.services?.transcription ?? {},
    youtube: layers.findLast(({ services }) => services?.youtube)?.services?.youtube ?? {},
    mcp: layers.flatMap(({ mcp }) => mcp ?? []),
    subagents: layers.findLast(({ subagents }) => subagents)?.subagents ?? {},
    browser: layers.findLast(({ values }) => values.browser_path)?.values.browser_path,
  };
}

/** What to save for a new choice. A key that is left out is the present one, if it goes to the same server. */
export function nextSearch(present: Facilities['search'], chosen: SearchService): SearchService {
  const { provider, base_url, api_key } = chosen;
  const isSame =
    present?.provider === provider &&
    (present.base_url && base_url ? sameServer(present.base_url, base_url) : present.base_url === base_url);
  return { provider, base_url, api_key: api_key ?? (isSame ? present.api_key : undefined) };
}

/** All three keys are written, so that nothing of an earlier choice lingers. */
export function saveSearch(home: string, { provider, base_url, api_key }: WebSearch): Promise<void> {
  return saveSettings(home, { web_search: { provider, base_url, api_key } });
}
