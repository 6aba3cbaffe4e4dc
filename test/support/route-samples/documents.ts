export default async (owner) => {
  const { id } = await owner.call('POST /api/documents', { title: 'PRIVATE draft', content: 'PRIVATE text' });
  await owner.call(`PUT /api/documents/${id}/content`, { version: 1, content: 'More PRIVATE text' });
  return {
    ids: { documents: id },
    inputs: {
      'POST /api/documents': { title: 'Mine' },
      'PATCH /api/documents/{id}': { title: 'Taken' },
      'PUT /api/documents/{id}/content': { version: 2, content: 'Taken' },
      'POST /api/documents/{id}/suggestions/{suggestion}': { verdict: 'reject' },
    },
    reads: ['documents', `documents/${id}`, `documents/${id}/versions`],
  };
};
