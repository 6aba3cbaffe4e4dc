// Preloaded into the process under test, which then reports its own peak resident memory in KiB.
const { readFileSync, writeFileSync } = require('node:fs');

// On Linux maxRSS starts from the parent's size, so the kernel's own mark is read instead.
const peak = () =>
  process.platform === 'linux'
    ? /VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]
    : String(process.resourceUsage().maxRSS);

process.on('exit', () => writeFileSync(process.env.BENCH_MEMORY_FILE, peak()));
