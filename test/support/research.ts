import { call, scripted } from './model.ts';
import { article, site } from './site.ts';

export const TOPIC = 'How do tidal turbines work?';

/** Pages on loopback, a search service that gives all of them for any query, and the configuration for both. */
export async function tidalWeb() {
  const long = '<p>Divers inspect the moorings each spring, and log what they find there.</p>'.repeat(400);
  const web = await site({
    '/blades': article('Tidal blades', `<p>Tidal turbines have blades 20 m across.</p>${long}`),
    '/output': article('Output [2026]', '<p>One tidal turbine gives 2 MW at peak flow.</p>'),
    '/soup': article('Soup', '<p>Leek soup needs leeks.</p>'),
    '/cost': article('Costs', '<p>Tidal power costs 178 pounds a megawatt hour.</p>'),
    '/search': ({ url }) => {
      const paths = url.includes('cost') ? ['/output', '/cost'] : ['/blades', '/gone', '/output', '/soup'];
      const results = paths.map((path) => ({ title: `Hit ${path}`, url: web.url + path, content: 'A snippet' }));
      return { type: 'application/json', body: JSON.stringify({ results }) };
    },
  });
  const config = { web_search: { base_url: web.url }, network: { allow_hosts: [web.host] }, context_window: 4096 };
  const fetched = () => web.requests.map(({ url }) => url).filter((url) => !url.startsWith('/search'));
  return { web, config, fetched };
}

export const isResearching = ({ messages }) => messages[0].content.includes('careful researcher');

/** A sloppy researcher and a brief chat partner. `before` sees each step's name, and may hold it up or answer for it. */
export function researcher(before = (_step, _request, _response) => undefined) {
  return scripted(async (request, response) => {
    const last = request.messages.at(-1);
    const text = last.content;
    const fact = /Tidal turbines have[^.]*\.|One tidal[^.]*\.|Tidal power costs[^.]*\./.exec(text)?.[0];
    const steps = [
      ['started', last.role === 'tool', 'I have started.'],
      [
        'start',
        !isResearching(request) && /Research (.*)$/.test(text),
        call('trigger_research', { topic: /Research (.*)$/.exec(text)?.[1] }),
      ],
      ['chat', !isResearching(request), 'Noted.'],
      ['plan', text.includes('another side'), 'Sure! Here they are:\n1. "tidal turbines"\n2. **tidal turbines**'],
      [
        'gaps',
        text.includes('write DONE'),
        text.includes('178') ? 'DONE.' : '```json\n{"queries": ["tidal cost"]}\n```',
      ],
      [`notes ${/20 m|2 MW|178|Leek/.exec(text)}`, text.includes('write NONE'), fact ? `- ${fact}` : 'None.'],
      [
        'report',
        true,
        'Blades are 20 m across [1] and give 2 MW [Source 2, 3].\n\nThey sing [7], says [a study](https://made-up.example/a). ![x](https://made-up.example/x.png)\n\n## References\n1. https://made-up.example/b',
      ],
    ];
    const [step, , reply] = steps.find(([, fits]) => fits);
    return (await before(step, request, response)) ?? reply;
  });
}

/** Holds up a step the first time that it comes, until `open` is called. */
export function gate(name) {
  let [reach, open, used] = [undefined, undefined, false];
  const reached = new Promise((resolve) => {
    reach = resolve;
  });
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  async function hold(step) {
    if (step !== name || used) return;
    used = true;
    reach();
    await opened;
  }
  return { reached, hold, open: () => open() };
}
