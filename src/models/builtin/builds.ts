import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { UsageError } from '../../core/errors.ts';

export type Gpu = 'metal' | 'cuda' | 'vulkan' | false;

export interface Build {
  /** As in the name of its package, such as `linux-x64-cuda`. */
  name: string;
  gpu: Gpu;
}

/** The published builds of each platform, fastest first. */
const BUILDS: Record<string, Build[]> = {
  'darwin-arm64': [{ name: 'mac-arm64-metal', gpu: 'metal' }],
  'darwin-x64': [{ name: 'mac-x64', gpu: false }],
  'linux-arm': [{ name: 'linux-armv7l', gpu: false }],
  'linux-arm64': [{ name: 'linux-arm64', gpu: false }],
  'linux-riscv64': [{ name: 'linux-riscv64', gpu: false }],
  'linux-x64': withGpus('linux-x64'),
  'win32-arm64': [{ name: 'win-arm64', gpu: false }],
  'win32-x64': withGpus('win-x64'),
};

function withGpus(name: string): Build[] {
  return [
    { name: `${name}-cuda`, gpu: 'cuda' },
    { name: `${name}-vulkan`, gpu: 'vulkan' },
    { name, gpu: false },
  ];
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

function hasLibrary(pattern: RegExp): boolean {
  const { PATH = '', LD_LIBRARY_PATH = '', CUDA_PATH = '/usr/local/cuda' } = process.env;
  const folders =
    process.platform === 'win32'
      ? PATH.split(delimiter)
      : [
          ...LD_LIBRARY_PATH.split(delimiter),
          join(CUDA_PATH, 'lib64'),
          '/usr/lib/x86_64-linux-gnu',
          '/usr/lib64',
          '/usr/lib',
        ];
  return folders.some((folder) => namesIn(folder).some((name) => pattern.test(name)));
}

/** Libraries alone prove nothing: many packages bring in the Vulkan loader on machines that have no GPU. */
function seemsUsable(gpu: Gpu): boolean {
  if (gpu !== 'cuda' && gpu !== 'vulkan') return true;
  const hasDevice =
    process.platform === 'win32' ||
    ['/dev/nvidiactl', '/dev/dxg'].some((device) => existsSync(device)) ||
    (gpu === 'vulkan' && namesIn('/dev/dri').some((name) => name.startsWith('renderD')));
  return hasDevice && hasLibrary(gpu === 'cuda' ? /^(libcublas\.so|cublas64_)/ : /^(libvulkan\.so|vulkan-1\.dll)/);
}

/** The builds to try on this machine, in order; none where the engine does not run. */
export function candidateBuilds(): Build[] {
  const builds = BUILDS[`${process.platform}-${process.arch}`] ?? [];
  const wanted = process.env.QUIVER_ENGINE_BUILD;
  if (!wanted || builds.length === 0) return builds.filter(({ gpu }) => seemsUsable(gpu));
  const kinds = builds.map(({ gpu }) => gpu || 'cpu');
  const chosen = builds.filter((_, index) => kinds[index] === wanted);
  if (chosen.length > 0) return chosen;
  throw new UsageError(`QUIVER_ENGINE_BUILD is "${wanted}", but this platform has only: ${kinds.join(', ')}.`);
}
