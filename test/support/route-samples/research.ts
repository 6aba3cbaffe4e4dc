/** Work can be started only by a model, so research.test.ts has another user try to cancel some. */
export default async (_owner) => ({ ids: { background: 'none' }, inputs: {}, reads: [] });
