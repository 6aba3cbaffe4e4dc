import type { Facilities } from '../core/facilities.ts';
import type { Layer } from './layers.ts';

export function facilitiesOf(layers: Layer[]): Facilities {
  const { web_search, transcription = {}, youtube = {} } = layers.findLast(({ services }) => services)?.services ?? {};
  const provider = web_search?.provider ?? (web_search?.base_url ? 'searxng' : undefined);
  const browser = layers.findLast(({ values }) => values.browser_path)?.values.browser_path;
  return { search: provider && { ...web_search, provider }, transcription, youtube, browser };
}
