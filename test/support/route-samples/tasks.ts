export default async (owner) => {
  const { id } = await owner.call('POST /api/tasks', { name: 'PRIVATE', prompt: 'PRIVATE', schedule: '2999-01-01' });
  return {
    ids: { tasks: id },
    inputs: {
      'POST /api/tasks': { prompt: 'Mine', schedule: '2999-01-01' },
      'PATCH /api/tasks/{id}': { name: 'Taken' },
    },
    reads: ['tasks', `tasks/${id}`],
  };
};
