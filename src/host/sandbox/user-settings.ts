import { execFile } from 'node:child_process';
import { readFile, rename, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { shortId } from '../../core/ids.ts';
import { findProgram } from '../programs.ts';
import { expandHome } from '../workspace.ts';
import { holdsCredentials } from './environment.ts';

const GIT_KEYS = '^(user\\.(name|email)|init\\.defaultbranch|core\\.(autocrlf|eol|excludesfile)|pull\\.rebase)$';
const NPM_LINE =
  /^\s*(registry|@[\w.-]+:registry|cafile|ignore-scripts|save-exact|omit-lockfile-registry-resolved)\s*=/;

const readOrEmpty = (path: string): Promise<string> => readFile(path, 'utf8').catch(() => '');

/** The values that git would use in the workspace, so that conditional includes count. */
async function gitSettings(workspace: string): Promise<Map<string, string>> {
  const git = findProgram('git', workspace);
  const args = ['config', '--null', '--get-regexp', GIT_KEYS];
  const result =
    git && (await promisify(execFile)(git, args, { cwd: workspace, timeout: 5000 }).catch(() => undefined));
  const entries = (result ? result.stdout : '').split('\0').filter((entry) => entry.includes('\n'));
  return new Map(entries.map((entry) => [entry.slice(0, entry.indexOf('\n')), entry.slice(entry.indexOf('\n') + 1)]));
}

/**
 * Writes into `folder` the user's git identity and ignore list and their npm registries, and none of the credentials
 * that the same files may hold. `inside` is the path by which a command knows that folder.
 */
export async function writeUserSettings(folder: string, inside: string, workspace: string): Promise<void> {
  const git = await gitSettings(workspace);
  const usualIgnore = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git', 'ignore');
  const ignorePath = expandHome(git.get('core.excludesfile') ?? usualIgnore);
  git.set('core.excludesfile', join(inside, 'gitignore'));
  const npmLines = (await readOrEmpty(join(homedir(), '.npmrc'))).split(/\r?\n/);
  const files = {
    gitconfig: [...git].map(([key, value]) => `[${key.replace('.', ']\n\t')} = ${JSON.stringify(value)}\n`).join(''),
    // A repository's own config could name any file here, so only one that is named as an ignore list is copied.
    gitignore: /ignore|exclude/i.test(ignorePath.slice(ignorePath.lastIndexOf('/')))
      ? await readOrEmpty(ignorePath)
      : '',
    npmrc: npmLines.filter((line) => NPM_LINE.test(line) && !holdsCredentials(line)).join('\n'),
  };
  for (const [name, text] of Object.entries(files)) {
    // Another process's command may be reading the file just now.
    const draft = join(folder, shortId(8));
    await writeFile(draft, text);
    await rename(draft, join(folder, name));
  }
}
