export default async (owner) => {
  const { id, revision } = await owner.call('POST /api/contacts', { name: 'PRIVATE person', note: 'PRIVATE' });
  return {
    ids: { contacts: id },
    inputs: {
      'POST /api/contacts': { name: 'Mine' },
      'POST /api/contacts/sync': {},
      'PUT /api/contacts/books/default': { book: 'local' },
      'POST /api/contacts/import': new TextEncoder().encode('BEGIN:VCARD\nFN:Mine too\nEND:VCARD'),
      'PATCH /api/contacts/{id}': { revision, name: 'Taken' },
    },
    reads: ['contacts', 'contacts/books', `contacts/${id}`],
  };
};
