import { execFileSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';

/** Every path below `folder` with its mode and its bytes or link target, for comparing one moment with another. */
export function treeOf(folder, prefix = '') {
  const entries = readdirSync(folder).flatMap((name) => {
    const [path, shown] = [join(folder, name), prefix + name];
    const stats = lstatSync(path);
    const mode = (stats.mode & 0o7777).toString(8);
    if (stats.isSymbolicLink()) return [[shown, `-> ${readlinkSync(path)}`]];
    if (stats.isDirectory()) return [[shown, mode], ...Object.entries(treeOf(path, `${shown}/`))];
    return [[shown, `${mode} ${readFileSync(path, 'latin1')}`]];
  });
  return Object.fromEntries(entries);
}

/** Makes the workspace a repository with one commit by a configured user. Returns a way to run git in it as that user. */
export function repository(machine) {
  machine.write({ [join(machine.home, '.gitconfig')]: '[user]\n\tname = Test Üser\n\temail = user@example.com\n' });
  const git = (...args) =>
    execFileSync('git', args, { cwd: machine.workspace, env: machine.env, encoding: 'utf8', stdio: 'pipe' }).trim();
  git('init', '-q', '-b', 'main');
  git('add', '-A');
  git('commit', '-qm', 'Start', '--allow-empty');
  return git;
}
