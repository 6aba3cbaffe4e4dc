import type { Model } from '../../core/model.ts';

/** One fact about one model, kept between runs. */
export interface Memory {
  get(): Promise<unknown>;
  set(value: unknown): Promise<void>;
}

/** `model` with another `generate`. */
export function decorate(model: Model, generate: Model['generate']): Model {
  return {
    name: model.name,
    get contextWindow() {
      return model.contextWindow;
    },
    get sees() {
      return model.sees;
    },
    generate,
    close: () => model.close(),
  };
}
