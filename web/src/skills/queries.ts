import { queryOptions } from '@tanstack/react-query';
import { api, type RequestOf, type ResponseOf } from '../api/client.ts';
import { queryClient } from '../api/queries.ts';

export type Skill = ResponseOf<'GET /api/skills/{id}'>;
export type Status = Skill['status'];

export const SKILLS_KEY = ['items', 'skills'];

export const skillQuery = (id: string) =>
  queryOptions({
    queryKey: [...SKILLS_KEY, 'one', id],
    queryFn: () => api('GET /api/skills/{id}', { params: { id } }),
  });

export const refreshSkills = (): Promise<void> => queryClient.invalidateQueries({ queryKey: SKILLS_KEY });

/** After a refusal too the skill is fetched anew, since the cause may be that it has changed. */
export function changeSkill(id: string, body: RequestOf<'PATCH /api/skills/{id}'>['body']): Promise<Skill> {
  return api('PATCH /api/skills/{id}', { params: { id }, body }).finally(refreshSkills);
}
