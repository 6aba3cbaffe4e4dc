// Gives a real model ten small, model-written file tasks: `node bench/real-model.js --model FILE.gguf`, or any other flags of `quiver run`.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratchMachine } from './measure.js';

const MAIN = fileURLToPath(new URL('../dist/main.js', import.meta.url));
const FILES = {
  'config.ini': '[server]\nhost = example.org\nport = 4471\ndebug = false\n',
  'notes.txt': 'Team offsite\nThe door code is 83912.\nLunch is at noon.\n',
  'todo.md': '# Todo\n- buy milk\n- call the plumber\n',
  'greet.py': 'def greet(name):\n    return "Helo, " + name\n',
  'package.json': '{\n  "name": "demo",\n  "version": "2.7.1"\n}\n',
};

const answers = (fact) => (answer) => answer.includes(fact);
const replaces = (file, from, to) => (_, read) => read(file).trim() === FILES[file].replace(from, to).trim();

const TASKS = [
  ['Read notes.txt and tell me the door code.', answers('83912')],
  ['What port does config.ini set?', answers('4471')],
  ['Which version is in package.json?', answers('2.7.1')],
  ['Look at todo.md: who do I have to call?', answers('plumber')],
  ['When is lunch, according to notes.txt?', answers('noon')],
  ['In config.ini, change the port from 4471 to 9000.', replaces('config.ini', '4471', '9000')],
  ['Fix the typo "Helo" in greet.py.', replaces('greet.py', 'Helo', 'Hello')],
  ['Turn debug on in config.ini.', replaces('config.ini', 'false', 'true')],
  ['Replace milk with bread in todo.md', replaces('todo.md', 'milk', 'bread')],
  ['Bump the version in package.json to 2.8.0.', replaces('package.json', '2.7.1', '2.8.0')],
];

let passed = 0;
for (const [request, check] of TASKS) {
  const { workspace, remove } = scratchMachine(FILES);
  const args = [
    MAIN,
    'run',
    '--no-session',
    '--max-rounds',
    '6',
    '--workspace',
    workspace,
    ...process.argv.slice(2),
    request,
  ];
  const { stdout, stderr } = spawnSync(process.execPath, args, {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
  });
  const ok = check(stdout, (file) => readFileSync(join(workspace, file), 'utf8'));
  remove();
  passed += Number(ok);
  console.log(`${ok ? 'PASS' : 'FAIL'} ${request}\n${(stderr + stdout).trimEnd().replace(/^/gm, '     ')}`);
}
console.log(`\n${passed} of ${TASKS.length} tasks passed`);
