import type { Command } from 'commander';
import type { Does } from './define.ts';

export function defineSchedule(_program: Command, _does: Does): void {}
