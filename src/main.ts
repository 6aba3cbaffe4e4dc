#!/usr/bin/env node
import { runCli } from './surfaces/cli/program.ts';

process.exitCode = await runCli(process.argv);
