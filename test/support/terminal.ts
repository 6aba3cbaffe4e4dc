import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { needsProgram } from './programs.ts';
import { MAIN } from './quiver.ts';

const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** Runs the command in a real terminal of its own. `shell` wraps it in a shell line, where `{}` stands for it. */
export function inTerminal(context, machine, args, { env = {}, shell = '{}' } = {}) {
  needsProgram(context, 'tmux', 'Install it with `apt-get install tmux` or `brew install tmux`.');
  const server = ['-u', '-f', '/dev/null', '-S', join(machine.root, `tmux-${Math.random().toString(36).slice(2, 7)}`)];
  const options = { env: { ...machine.env, ...env, SHELL: '/bin/sh' }, cwd: machine.workspace, encoding: 'utf8' };
  const tmux = (...words) => execFileSync('tmux', [...server, ...words], options);
  const command = [process.execPath, MAIN, ...args].map(quote).join(' ');
  const line = `trap : INT; ${shell.replace('{}', () => command)}; echo "exit code $?"; exec sleep 600`;
  tmux('new-session', '-d', '-x', '120', '-y', '40', line);
  onTestFinished(() => void spawnSync('tmux', [...server, 'kill-server']));

  const screen = (...flags) => tmux('capture-pane', '-p', '-J', '-S', '-500', ...flags).replace(/ +$/gm, '');
  return {
    screen,
    /** The screen with its colour codes. */
    coloured: () => screen('-e'),
    sees: (pattern) => expect.poll(screen, { timeout: 30_000 }).toMatch(pattern),
    press: (...keys) => tmux('send-keys', ...keys),
    type(text) {
      tmux('send-keys', '-l', text);
      tmux('send-keys', 'Enter');
    },
    paste(text) {
      tmux('set-buffer', text);
      tmux('paste-buffer', '-p');
    },
  };
}
