import type { Config } from '../../config/load.ts';
import type { Model } from '../../core/model.ts';

/** The configured model, opened at its first request. Undefined where none is configured: a call downloads none unasked. */
export function lazyModel(config: Config, open: () => Promise<Model>): Model | undefined {
  if (!config.model && !config.base_url) return undefined;
  let opening: Promise<Model> | undefined;
  let opened: Model | undefined;
  return {
    get name() {
      return opened?.name ?? config.model ?? '';
    },
    get contextWindow() {
      return opened?.contextWindow ?? config.context_window;
    },
    get sees() {
      return opened?.sees;
    },
    async generate(request, options) {
      opening ??= open();
      opened = await opening;
      return opened.generate(request, options);
    },
    close: async () => (await opening?.catch(() => undefined))?.close(),
  };
}
