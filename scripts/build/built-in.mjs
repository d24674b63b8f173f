import { cpSync, existsSync } from 'node:fs';
import { bundle } from '../bundle.mjs';
import { onFirstUse, parsersOnFirstUse } from '../first-use.mjs';

const SQLITE = '@photostructure/sqlite';

/** node-pty has no build for musl, so these two would be of no use. */
const filter = (path) => !path.endsWith('.musl.node');

/** The providers' SDKs take all of zod, and so its messages in forty languages. */
export const englishZod = {
  name: 'english-zod',
  setup({ onLoad }) {
    onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js';",
    }));
  },
};

const MCP_CLIENT = [
  'Client',
  'StdioClientTransport',
  'StreamableHTTPClientTransport',
  'ListRootsRequestSchema',
];

export function build() {
  // SQLite finds its prebuilds beside its own files, so it ships as a package.
  const parts = ['package.json', 'LICENSE', 'dist/index.cjs', 'prebuilds'];
  for (const path of [...parts.map((part) => `${SQLITE}/${part}`), 'node-gyp-build']) {
    const to = `dist/node_modules/${path}`;
    // A library that a running process has loaded must not be written over.
    if (!existsSync(to)) cpSync(`node_modules/${path}`, to, { recursive: true, filter });
  }
  const plugins = [
    englishZod,
    onFirstUse('./mcp-client', './mcp-client.js', MCP_CLIENT),
    onFirstUse('ajv/dist/2020', './ajv.js', ['Ajv2020']),
  ];
  const options = { external: [SQLITE], plugins };
  return Promise.all([
    bundle('mcp-client', 'src/engine/built-in/extensions/mcp-client.ts', { plugins: [englishZod] }),
    bundle('in-process', 'src/engine/cli/in-process.ts', { plugins: parsersOnFirstUse }),
    bundle('ajv', 'ajv/dist/2020'),
    bundle('built-in-cli', 'src/engine/built-in/cli/main.ts', options),
    bundle('built-in', 'src/extension/built-in/main.ts', options),
  ]);
}
