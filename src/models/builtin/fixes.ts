import type { Fix } from '../../core/errors.ts';

export const chooseInstead = (model: string): Fix => ({
  terminal: `Choose ${model}, or run \`quiver setup\`.`,
  app: `Choose ${model}.`,
});

export const USE_A_SERVER: Fix = {
  terminal: 'To use a model server instead, run `quiver setup` or give --base-url.',
  app: 'Use a model server instead.',
};
