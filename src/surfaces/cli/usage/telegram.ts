import type { Command } from 'commander';
import type { Does } from './define.ts';

export function defineTelegram(_program: Command, _does: Does): void {}
