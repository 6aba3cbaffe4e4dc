import { confirm, password, select, text } from '@clack/prompts';
import { nextSearch, saveSearch } from '../../config/facilities.ts';
import { searchVariables } from '../../config/layers.ts';
import { loadConfig } from '../../config/load.ts';
import { configPath } from '../../config/paths.ts';
import { SearchChoice } from '../../config/schema.ts';
import { UsageError } from '../../core/errors.ts';
import { SearchProvider, type SearchService } from '../../core/facilities.ts';
import { SEARCH_PROVIDERS } from '../../core/search-providers.ts';
import { trySearch } from '../../tools/web/search/search.ts';
import type { Options } from './flags.ts';
import { interruptible } from './interrupt.ts';
import { answered, problemWith } from './setup-questions.ts';
import { note, warn } from './terminal/screen.ts';
import { hasTty, withTty } from './terminal/tty.ts';

function askForProvider(): Promise<string> {
  const options = [
    ...Object.entries(SEARCH_PROVIDERS).map(([value, { label, audience }]) => ({ value, label, hint: audience })),
    { value: 'none', label: 'No web search' },
  ];
  return withTty((tty) => answered<string>(select({ message: 'What shall Quiver search with?', options, ...tty })));
}

/** Asks for the address or the key that the provider still lacks. */
async function completed(service: SearchService): Promise<SearchService> {
  const { label, needs } = SEARCH_PROVIDERS[service.provider];
  if (!needs || service[needs]) return service;
  const [question, what, how] =
    needs === 'base_url'
      ? [text, 'address', 'Give it with --search-url.']
      : [password, 'API key', 'Put it in QUIVER_WEB_SEARCH_API_KEY for this command.'];
  if (!hasTty()) throw new UsageError(`${label} needs an ${what}. ${how}`);
  const validate = (typed: string | undefined): string | undefined => problemWith(needs, typed);
  const typed = await withTty((tty) => answered<string>(question({ message: `Its ${what}`, validate, ...tty })));
  return { ...service, [needs]: typed.trim() };
}

/** What does not work is not saved over what did. */
export async function chooseSearch({ search, searchUrl }: Options): Promise<void> {
  const { home, facilities } = loadConfig({ projectFolders: [] });
  const problem = searchUrl !== undefined && problemWith('base_url', searchUrl);
  if (problem) throw new UsageError(`--search-url is wrong. ${problem}`);
  const named = typeof search === 'string' ? search : searchUrl && SearchProvider.enum.searxng;
  const { data: provider, error } = SearchChoice.safeParse(named ?? (hasTty() && (await askForProvider())));
  if (!provider) throw new UsageError(`--search ${error.issues[0]?.message}.`);
  const { api_key, ...overriding } = searchVariables(process.env);
  if (provider === 'none') {
    await saveSearch(home, { provider });
    note(`Web search is off. Saved in ${configPath(home)}.`);
  } else {
    const { needs, audience } = SEARCH_PROVIDERS[provider];
    const chosen = { provider, base_url: searchUrl?.trim(), api_key: needs === 'api_key' ? api_key : undefined };
    // Someone at a terminal is asked for the key again, which is how it is replaced.
    const service = await completed(hasTty() ? chosen : nextSearch(facilities.search, chosen));
    note(await interruptible((signal) => trySearch(service, signal)));
    await saveSearch(home, service);
    note(`${audience} Saved in ${configPath(home)}.`);
  }
  for (const key of Object.keys(overriding)) warn(`QUIVER_WEB_SEARCH_${key.toUpperCase()} is set, and overrides that.`);
}

export async function offerSearch(home: string): Promise<void> {
  const { label, audience } = SEARCH_PROVIDERS.keyless;
  const message = `Search the web with ${label}? It needs no key.\n${audience}`;
  const wanted = await withTty((tty) => answered<boolean>(confirm({ message, ...tty })));
  if (wanted) await saveSearch(home, { provider: 'keyless' });
  note(`Web search is ${wanted ? 'on' : 'off'}. \`quiver setup --search\` also offers SearXNG, Brave and Tavily.`);
}
