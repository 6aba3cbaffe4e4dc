// `npm start`: runs Quiver from this checkout, in the folder where the user typed the command. Bare, it serves the web app.
import './ready.js';

if (process.env.INIT_CWD) process.chdir(process.env.INIT_CWD);
// These describe this checkout, and would mislead an npm that the agent runs in the user's project.
for (const name of Object.keys(process.env)) {
  if (/^npm_(package_|lifecycle_|config_local_prefix$)/.test(name)) delete process.env[name];
}
if (process.argv.length === 2) process.argv.push('serve');
await import('../dist/main.js');
