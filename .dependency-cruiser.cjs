/** What each folder of src/ may import besides itself. docs/architecture.md explains the order. */
const MAY_IMPORT = {
  core: [],
  host: ['core'],
  policy: ['core'],
  selection: ['core'],
  config: ['core', 'host'],
  store: ['core', 'host'],
  models: ['core', 'host'],
  tools: ['core', 'host'],
  undo: ['core', 'host', 'policy'],
  agent: ['core', 'policy', 'selection'],
  surfaces: ['core', 'host', 'config', 'store', 'models', 'agent', 'app.ts'],
};

module.exports = {
  forbidden: [
    ...Object.entries(MAY_IMPORT).map(([folder, allowed]) => ({
      name: `${folder}-imports-one-way`,
      severity: 'error',
      from: { path: `^src/${folder}/` },
      to: { path: '^src/', pathNot: `^src/(${[folder, ...allowed].join('|')})(/|$)` },
    })),
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
    {
      name: 'policy-and-selection-are-pure',
      severity: 'error',
      from: { path: '^src/(policy|selection)/' },
      to: { dependencyTypes: ['core'] },
    },
    { name: 'no-development-packages', severity: 'error', from: {}, to: { dependencyTypes: ['npm-dev'] } },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
  },
};
