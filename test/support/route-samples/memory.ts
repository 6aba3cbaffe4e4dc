export default async (owner) => {
  const { memory } = await owner.call('POST /api/memory', { text: 'The user has a PRIVATE habit.' });
  return {
    ids: { memory: memory.id },
    inputs: {
      'POST /api/memory': { text: 'The user has a habit.' },
      'PATCH /api/memory/{id}': { revision: memory.revision, text: 'Taken' },
    },
    reads: ['memory', 'memory?q=habit'],
  };
};
