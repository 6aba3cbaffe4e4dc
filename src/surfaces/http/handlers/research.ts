import { CANCELLED } from '../../../core/background.ts';
import { NotFound } from '../../../core/errors.ts';
import type { researchRoutes } from '../api/research.ts';
import type { Handlers } from '../handler.ts';

export const researchHandlers: Handlers<keyof typeof researchRoutes> = {
  async 'DELETE /api/background/{id}'({ own, params }) {
    if (!(await own.background.end(params.id, CANCELLED))) throw new NotFound('That work has already ended.');
  },
};
