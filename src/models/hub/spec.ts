import { UsageError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { isSafePath } from './listing.ts';

/** A repository, and at most one way of narrowing it to a model. */
export interface HubSpec {
  repo: string;
  quant?: string;
  file?: string;
}

const SPEC = /^hf:(?<repo>\w[\w.-]*\/\w[\w.-]*)(?::(?<quant>[\w.-]+)|\/(?<file>.+\.gguf))?$/i;

export function parseHubSpec(spec: string): HubSpec {
  const { repo, quant, file } = SPEC.exec(spec)?.groups ?? {};
  if (repo && isSafePath(file ?? repo)) return { repo, quant, file };
  throw new UsageError(
    `${oneLine(spec, 200)} is not a model name. Write hf:OWNER/REPO, hf:OWNER/REPO:QUANT or hf:OWNER/REPO/FILE.gguf.`,
  );
}
