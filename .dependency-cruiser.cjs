/** A rule that lets the engine folder `name` import no engine code but its own and `below`. */
const layer = (name, ...below) => ({
  name: `${name}-imports-downward`,
  severity: 'error',
  from: { path: `^src/engine/${name}/` },
  to: { path: '^src/', pathNot: `^src/engine/(${[name, 'system', ...below].join('|')})/` },
});

const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

const FEATURE_FRAMEWORK = '^src/engine/features/(index|feature|feature-hooks)\\.ts$';

/** What the folders above `runs/` may all import. */
const CORE = [
  'record',
  'resources',
  'workflow',
  'config',
  'spending',
  'forks',
  'agents',
  'seats',
  'runs',
  'github',
  'branches',
];

module.exports = {
  forbidden: [
    forbid('no-cycles', {}, { circular: true }),
    forbid(
      'only-the-extension-imports-vscode',
      { pathNot: '^src/extension/' },
      { path: '^vscode$' },
    ),
    forbid('engine-has-no-ui', { path: '^src/engine/' }, { path: '^(src/extension|webview)/' }),
    forbid(
      'only-ui-imports-the-toolkit',
      { pathNot: '^webview/ui/' },
      { path: 'webview-ui-toolkit' },
    ),
    forbid(
      'one-front-matter-reader',
      { pathNot: 'record/markdown/front-matter' },
      { path: 'gray-matter' },
    ),
    forbid(
      'the-extension-runs-the-command-in-a-process',
      { path: '^src/extension/' },
      { path: '^src/engine/(cli|doctor|import)/', dependencyTypesNot: ['type-only'] },
    ),
    forbid(
      'the-extension-drives-through-the-engine',
      { path: '^src/extension/' },
      {
        path: '^src/engine/(service|migrations|host)/',
        pathNot: '^src/engine/host/(engine|commit-record)\\.ts$',
        dependencyTypesNot: ['type-only'],
      },
    ),
    forbid(
      'nothing-imports-a-feature',
      { pathNot: '^src/engine/features/' },
      { path: '^src/engine/features/', pathNot: FEATURE_FRAMEWORK },
    ),
    forbid(
      'no-feature-imports-another',
      { path: '^src/engine/features/([^/]+)', pathNot: FEATURE_FRAMEWORK },
      { path: '^src/engine/features/', pathNot: [FEATURE_FRAMEWORK, '^src/engine/features/$1/'] },
    ),
    forbid(
      'only-the-registry-names-a-vendor',
      { pathNot: '^src/engine/agents/(registry\\.ts|claude/|codex/)' },
      { path: '^src/engine/agents/(claude|codex)/' },
    ),
    forbid(
      'runs-are-read-through-their-view',
      { pathNot: '^src/engine/(runs|migrations)/' },
      { path: '^src/engine/runs/', pathNot: '^src/engine/runs/(view|runs)\\.ts$' },
    ),
    forbid(
      'the-run-model-is-pure',
      { path: '^src/engine/runs/model/' },
      {
        pathNot:
          '^src/engine/(runs/model/|system/text|spending/wording|workflow/run-claims)|^(node:)?crypto$',
        dependencyTypesNot: ['type-only'],
      },
    ),
    layer('system'),
    layer('record'),
    layer('forks'),
    layer('inspection', 'forks'),
    layer('github', 'forks'),
    layer('spending'),
    layer('config', 'forks'),
    layer('sandbox', 'config', 'forks'),
    layer('resources', 'record'),
    layer('workflow', 'record', 'resources'),
    layer('agents', 'sandbox', 'spending', 'config', 'record', 'resources'),
    forbid(
      'the-built-in-loop-knows-only-the-chat-types',
      { path: '^src/engine/built-in/', pathNot: '^src/engine/built-in/(seat|cli)/' },
      {
        path: '^src/',
        pathNot:
          '^src/engine/(built-in/(?!seat/|cli/)|agents/chat/|(system|sandbox|spending|record|resources|forks|config)/)',
      },
    ),
    forbid(
      'the-built-in-seat-imports-downward',
      { path: '^src/engine/built-in/seat/' },
      {
        path: '^src/',
        pathNot: '^src/engine/(built-in/(?!cli/)|(agents|system|spending|record|resources)/)',
      },
    ),
    layer('features', 'record', 'resources', 'workflow', 'agents'),
    layer('seats', 'spending', 'record', 'resources', 'workflow', 'agents'),
    layer(
      'runs',
      'github',
      'inspection',
      'sandbox',
      'spending',
      'record',
      'resources',
      'workflow',
      'agents',
      'seats',
      'forks',
      'config',
    ),
    layer('branches', ...CORE, 'inspection'),
    layer('service', ...CORE),
    layer('migrations', ...CORE, 'service'),
    layer('overview', ...CORE, 'service'),
    layer('host', ...CORE, 'service', 'migrations', 'overview', 'features', 'sandbox', 'built-in'),
    layer('import', 'record', 'resources', 'workflow', 'host'),
    layer('doctor', ...CORE, 'service', 'host'),
    layer('cli', ...CORE, 'service', 'overview', 'host', 'built-in', 'doctor', 'import'),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node'] },
  },
};
