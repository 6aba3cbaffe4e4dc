export default async (owner) => {
  const note = { title: 'PRIVATE note', content: '- [ ] PRIVATE', labels: ['PRIVATE'], remindAt: 'now' };
  const { id, revision } = await owner.call('POST /api/notes', note);
  return {
    ids: { notes: id },
    inputs: {
      'POST /api/notes': { title: 'Mine' },
      'POST /api/notes/import': new TextEncoder().encode('Mine'),
      'PATCH /api/notes/{id}': { revision, title: 'Taken' },
      'POST /api/notes/{id}/tick': { line: 1, text: 'PRIVATE', done: true },
    },
    reads: ['notes', 'notes/overview', `notes/${id}`],
  };
};
