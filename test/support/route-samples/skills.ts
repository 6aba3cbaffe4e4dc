export default async (owner) => {
  const source = '---\nname: secret\ndescription: PRIVATE\n---\nPRIVATE steps';
  const files = Object.entries({ 'a/SKILL.md': source, 'a/more.md': 'PRIVATE' });
  await owner.call('POST /api/skills/import', { files: files.map(([path, text]) => ({ path, content: btoa(text) })) });
  const [{ id }] = (await owner.call('GET /api/skills')).skills;
  const { revision } = await owner.call(`PATCH /api/skills/${id}`, { revision: 1, status: 'bin' });
  return {
    ids: { skills: id },
    inputs: {
      'POST /api/skills': { name: 'secret', description: 'Mine', content: 'Mine' },
      'POST /api/skills/import': {
        files: [{ path: 'b/SKILL.md', content: btoa(source.replaceAll('PRIVATE', 'Mine')) }],
      },
      'PATCH /api/skills/{id}': { revision, content: 'Taken', status: 'published' },
    },
    reads: ['skills', `skills/${id}`, `skills/${id}/files`],
  };
};
