/** A job can be started only by a tool, so shell-jobs.test.ts has another user try to stop one. */
export default async (_owner) => ({ ids: { 'shell-jobs': 'none' }, inputs: {}, reads: [] });
