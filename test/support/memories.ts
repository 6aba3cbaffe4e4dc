/** What an agent might gather about one person over years. Model-written; about one in twelve is about food or drink. */
import { MEMORY } from '../../src/tools/memory/memory.ts';
import { addMemory } from '../../src/tools/memory/save.ts';
import { runScript } from './model.ts';

const list = (text) => text.split(', ');
const NAMES = list('Anna, Tomas, Priya, Jonas, Mei, Omar, Sofia, Lars, Ingrid, Diego, Yuki, Noah');
const CITIES = list('Lisbon, Kyoto, Berlin, Edinburgh, Montreal, Prague, Seoul, Nairobi, Lima, Tallinn, Porto, Hanoi');
const MONTHS = list('January, February, March, April, May, June, July, August, September, October, November, December');
const DAYS = list('Mondays, Tuesdays, Wednesdays, Thursdays, Fridays, Saturdays, Sundays');
const TOOLS = list('Python, Rust, PostgreSQL, Docker, Figma, Excel, Neovim, Terraform, React, Blender, LaTeX, Ansible');
const PROJECTS = list('billing, onboarding, search, migration, analytics, mobile, security audit, pricing, hiring');
const SPORTS = list('swimming, climbing, yoga, cycling, tennis, rowing, badminton, running, skating, fencing');
const HOBBIES = list('pottery, chess, birdwatching, knitting, photography, woodwork, sketching, astronomy, origami');
const BOOKS = list('Dune, Middlemarch, Sapiens, Beloved, Piranesi, The Hobbit, Persuasion, Solaris, Rebecca, Ulysses');
const MUSIC = list('jazz, techno, baroque music, folk, hip hop, ambient music, opera, punk, soul, bossa nova');
const THINGS = list('laptop, bicycle, camera, printer, phone, washing machine, tent, router, sofa, drill, monitor');
const PLACES = list('the attic, the hall cupboard, the garage, the top drawer, the basement, the office, the shed');
const PAPERS = list('passport, car insurance, library card, gym membership, parking permit, lease, domain name');
const KIN = list('sister, brother, cousin, aunt, uncle, neighbour, manager, mentor, niece, godson');
const JOBS = list('a nurse, a teacher, an architect, a pilot, a lawyer, an electrician, a translator, a dentist');
const PLANTS = list('fern, orchid, monstera, cactus, roses, tulips, lavender, bonsai');
const TEXTS = list('emails, status reports, code reviews, meeting notes, slides, summaries, commit messages');
const STYLES = list('short, in bullet points, formal, free of jargon, in British English, friendly in tone');

const TEMPLATES = [
  ['The user visited % in %.', CITIES, MONTHS],
  ['The user would like to see % together with %.', CITIES, NAMES],
  ['The user met % at a conference in %.', NAMES, CITIES],
  ["The user's % has a birthday in %.", KIN, MONTHS],
  ["The user's % works as %.", KIN, JOBS],
  ['The user uses % for the % project.', TOOLS, PROJECTS],
  ['The user finds % easier than %.', TOOLS.slice(0, 6), TOOLS.slice(6)],
  ['% reviews the work on the % project.', NAMES, PROJECTS],
  ['The deadline for the % project is in %.', PROJECTS, MONTHS],
  ['The user has a call with % on %.', NAMES, DAYS],
  ['The user does % on %.', SPORTS, DAYS],
  ['The user tried % with % and enjoyed it.', SPORTS, NAMES],
  ['The user plans to take a course in % in %.', HOBBIES, MONTHS],
  ['The user borrowed % from %.', BOOKS, NAMES],
  ['The user read % on a trip to %.', BOOKS, CITIES],
  ['The user listens to % while doing %.', MUSIC, HOBBIES],
  ["The warranty on the user's % ends in %.", THINGS, MONTHS],
  ['The manual for the % is kept in %.', THINGS, PLACES],
  ['The user has to renew the % in %.', PAPERS, MONTHS],
  ['The user waters the % on %.', PLANTS, DAYS],
  ['The user wants % to be %.', TEXTS, STYLES],
  ['The user is saving for a new % by %.', THINGS, MONTHS],
];

const FOOD_TEMPLATES = [
  ['The user likes %.', list('dark chocolate, mangoes, green tea, sourdough bread, olives, spicy food, Thai curry')],
  ['The user dislikes %.', list('liquorice, coriander, instant coffee, raisins, blue cheese, fizzy drinks')],
  ['The user had % at a café in %.', list('cheesecake, falafel, pancakes, gelato'), CITIES.slice(0, 5)],
  ['The user has lunch with % on %.', NAMES.slice(0, 4), DAYS.slice(0, 3)],
  ['The user buys % at the market on %.', list('apples, honey, coffee beans, tomatoes'), DAYS.slice(4)],
  ['The user baked % for %.', list('banana bread, a lemon tart, cinnamon buns'), NAMES.slice(4, 8)],
];

const FOOD = [
  'The user usually eats dinner at seven.',
  'The user owns a pressure cooker.',
  'The user has porridge for breakfast.',
  'The user is allergic to peanuts.',
  'The user drinks coffee without sugar.',
  'The user took a cooking class in Rome.',
  "The user's kitchen was repainted last spring.",
  'The user went to a dinner party at the embassy.',
  'The user orders groceries online.',
  "The user's favourite restaurant closed last year.",
];

function expand([template, first, second = ['']]) {
  return first.flatMap((a) => second.map((b) => template.replace('%', a).replace('%', b)));
}

/** `size` different memories, up to 2,000, in an order that is mixed and always the same. */
export function variedMemories(size) {
  const mixed = (all) => all.map((_, at) => all[(at * 7919) % all.length]);
  const food = [...FOOD, ...mixed(FOOD_TEMPLATES.flatMap(expand))].slice(0, Math.round(size * 0.079));
  return mixed([...food, ...mixed(TEMPLATES.flatMap(expand)).slice(0, size - food.length)]);
}

/** Stores `texts` as memories, oldest first, as the page would. */
export async function remember(app, texts, more = {}) {
  const ids = [];
  for (const text of texts)
    ids.push((await addMemory(app.data.shelf(MEMORY), { text, source: { kind: 'hand' }, ...more })).id);
  return ids;
}

/** Sends a message. `told` is the memories that came with it, and `sent` all that the model got. */
export async function say(app, text, session = undefined) {
  const notices = [];
  const onEvent = (event) => event.kind === 'notice' && notices.push(event.text);
  const run = await runScript(app, text, ['Fine.'], { session, onEvent });
  const briefs = run.events.findLast(({ type }) => type === 'input').briefs ?? [];
  const told = briefs.flatMap(({ items }) => items).map(({ title }) => title);
  return { ...run, briefs, told, notices, sent: JSON.stringify(run.endpoint.requests.at(-1)) };
}
