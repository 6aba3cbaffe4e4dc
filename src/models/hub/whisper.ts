import { Fixable, messageOf, QuiverError } from '../../core/errors.ts';
import { hubFromEnvironment } from '../../host/hub-settings.ts';
import { findInCache, snapshotPath } from './cache.ts';
import { downloadFiles, type Watch } from './download.ts';
import { listFiles } from './listing.ts';

/** Where the makers of whisper.cpp publish its models. */
const REPO = 'ggerganov/whisper.cpp';

/** The smallest that does well beyond English, and still keeps up with speech on a laptop's processor. */
export const DEFAULT_WHISPER = 'small-q8_0';

/** All are multilingual. Sizes are rounded. */
export const WHISPER_MODELS = [
  { name: DEFAULT_WHISPER, label: 'Small: recommended', bytes: 264_000_000 },
  { name: 'base-q8_0', label: 'Base: fast, less accurate', bytes: 82_000_000 },
  { name: 'large-v3-turbo-q5_0', label: 'Turbo: best with a GPU', bytes: 574_000_000 },
];

/** The name that `fetchWhisper` would give this path for. */
export function whisperNameOf(path: string): string | undefined {
  return path.includes(`models--${REPO.replace('/', '--')}`) ? /ggml-([^/]+)\.bin$/.exec(path)?.[1] : undefined;
}

/** The path of a model such as `small` or `medium.en`. The network is used only when the cache does not hold it. */
export async function fetchWhisper(name: string, watch: Watch): Promise<string> {
  const wanted = `ggml-${name}.bin`;
  const cached = await findInCache(REPO, (present) => present.find((path) => path === wanted));
  if (cached) return cached;
  try {
    const hub = hubFromEnvironment();
    watch.onProgress({ label: `Looking up ${REPO}` });
    const file = (await listFiles(hub, REPO, watch.signal)).find(({ path }) => path === wanted);
    if (!file) throw new QuiverError(`${REPO} has no ${wanted}`);
    await downloadFiles(hub, [file], watch);
    return snapshotPath(file);
  } catch (error) {
    watch.signal.throwIfAborted();
    const fix = `Try again, name another such as ${DEFAULT_WHISPER}, or give the path of a ggml file.`;
    throw new Fixable(`Cannot download the speech model ${name}: ${messageOf(error)}`, fix, { cause: error });
  }
}
