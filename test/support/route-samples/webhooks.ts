export default async (_owner) => ({ ids: {}, inputs: {}, reads: [] });
